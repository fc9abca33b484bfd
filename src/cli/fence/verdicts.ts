import type { Node } from '../../api/builtin.js';
import type { DeviceResult } from '../../api/fencing-vocabulary.js';
import { isReady, readyCondition } from '../../api/node.js';
import type { DeviceReport, NodeReport } from '../../api/remediation-status.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { age, compareNames, counted } from '../../insight/wording.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { type Cell, headings, type Line, paragraph, sections, table } from '../terminal/layout.js';

const MAX_ROWS = 20;

// These are what `-o json` prints, so their fields are public.

export interface NodeVerdict extends NodeReport {
  readonly name: string;
  /** False if the main device or a fallback has a fault. An agent with no `status` is not a fault. */
  readonly ok: boolean;
}

export interface TemplateVerdict {
  readonly name: string;
  readonly checkedAt?: string;
  readonly nodes: readonly NodeVerdict[];
}

export interface Verdicts {
  readonly templates: readonly TemplateVerdict[];
  /** Nodes that none of these templates can fence. */
  readonly uncovered: readonly string[];
}

const SOUND: readonly DeviceResult[] = ['On', 'Off', 'Unsupported'];

function nodeVerdict(name: string, report: NodeReport, node: Node | undefined, checkedAt: number): NodeVerdict {
  const readySince = node && isReady(node) ? parseTimestamp(readyCondition(node)?.lastTransitionTime) : undefined;
  if (report.result === 'Off' && readySince !== undefined && readySince < checkedAt) {
    const message = 'The device says off, but the node is Ready: it may belong to another machine';
    return { name, ...report, message, ok: false };
  }
  const devices = [report, ...Object.values(report.fallbacks ?? {})];
  return { name, ...report, ok: devices.every(({ result }) => SOUND.includes(result)) };
}

export function verdicts(templates: readonly RemediationTemplate[], nodes: readonly Node[]): Verdicts {
  const byName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const all = templates.map(({ metadata, status }): TemplateVerdict => {
    const { finishedAt, nodes: reports = {} } = status?.deviceCheck ?? {};
    const checked = Object.entries(reports)
      .map(([name, report]) => nodeVerdict(name, report, byName.get(name), parseTimestamp(finishedAt) ?? 0))
      .sort((a, b) => Number(a.ok) - Number(b.ok) || compareNames(a.name, b.name));
    return { name: keyOf(metadata), checkedAt: finishedAt, nodes: checked };
  });
  const covered = new Set(all.flatMap((template) => template.nodes.map(({ name }) => name)));
  return { templates: all, uncovered: [...byName.keys()].filter((name) => !covered.has(name)) };
}

export function isSound({ templates }: Verdicts): boolean {
  return templates.every(({ nodes }) => nodes.length > 0 && nodes.every(({ ok }) => ok));
}

function row({ name, ok, result, message = '', fallbacks = {} }: NodeVerdict): Cell[] {
  const describe = ([path, device]: [string, DeviceReport]): string =>
    `${path}: ${device.result}${device.message ? `: ${device.message}` : ''}`;
  const tone = ok ? (result === 'On' ? 'green' : 'yellow') : 'red';
  return [name, { text: result, tone }, [message, ...Object.entries(fallbacks).map(describe)]];
}

interface ViewOptions {
  readonly now: number;
  readonly width: number;
  readonly all?: boolean;
}

function templateView({ name, checkedAt, nodes }: TemplateVerdict, { now, width, all }: ViewOptions): Line[] {
  const title = { text: `Template ${name}`, tone: 'bold' } as const;
  if (checkedAt === undefined) return [[title, ' has not been checked yet.']];
  if (nodes.length === 0) return [[title, ' covers no node.']];
  const faults = nodes.filter(({ ok }) => !ok).length;
  const unknown = nodes.filter(({ ok, result }) => ok && result === 'Unsupported').length;
  const shown = all ? nodes : nodes.slice(0, MAX_ROWS);
  const counts = [
    `${nodes.length - faults - unknown} can be fenced`,
    ...(unknown > 0 ? [`${unknown} cannot be checked`] : []),
    ...(faults > 0 ? [counted(faults, 'has a fault', 'have a fault')] : []),
  ];
  return [
    [title, `, checked ${age(checkedAt, now)} ago`],
    ...table([headings('NODE', 'DEVICE', 'DETAIL'), ...shown.map(row)], width),
    ...(shown.length < nodes.length ? [[`and ${nodes.length - shown.length} more (--all shows them)`]] : []),
    [{ text: `${counted(nodes.length, 'node')}: ${counts.join(', ')}`, tone: faults > 0 ? 'red' : 'green' }],
  ];
}

export function verdictView({ templates, uncovered }: Verdicts, options: ViewOptions): Line[] {
  const text = `Not covered by ${templates.length > 1 ? 'any of these' : 'this template'}: ${shortList(uncovered, 5)}`;
  return sections(
    ...templates.map((template) => templateView(template, options)),
    uncovered.length > 0 ? paragraph({ text, tone: 'yellow' }, options.width) : [],
  );
}
