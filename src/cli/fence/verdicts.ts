import type { DeviceReport } from '../../api/remediation-status.js';
import { describeUnknownNodes } from '../../decisions/device-checks/unknown-nodes.js';
import type { NodeVerdict, TemplateVerdict, Verdicts } from '../../insight/device-checks.js';
import { shortList } from '../../utils/text.js';
import { type Cell, headings, type Line, paragraph, sections, table } from '../terminal/layout.js';
import { age, counted } from '../../insight/wording.js';

const MAX_ROWS = 20;

const IDENTITY_TONES = { Verified: 'green', Unverified: 'yellow', WrongMachine: 'red' } as const;

function row(verdict: NodeVerdict, showsIdentity: boolean): Cell[] {
  const { name, ok, result, message = '', fallbacks = {}, hint = '', identity = 'Unverified' } = verdict;
  const describe = ([path, device]: [string, DeviceReport]): string =>
    `${path}: ${device.result}${device.message ? `: ${device.message}` : ''}`;
  const tone = ok ? (result === 'On' || result === 'Armed' ? 'green' : 'yellow') : 'red';
  return [
    name,
    { text: result, tone },
    ...(showsIdentity ? [{ text: identity, tone: IDENTITY_TONES[identity] }] : []),
    [message, ...Object.entries(fallbacks).map(describe), { text: hint, tone: 'yellow' }],
  ];
}

interface ViewOptions {
  readonly now: number;
  readonly width: number;
  readonly all?: boolean;
}

function nodesView({ name, checkedAt, nodes }: TemplateVerdict, { now, width, all }: ViewOptions): Line[] {
  const title = { text: `Template ${name}`, tone: 'bold' } as const;
  if (checkedAt === undefined) return [[title, ' has not been checked yet.']];
  if (nodes.length === 0) return [[title, ' covers no node.']];
  const faults = nodes.filter(({ ok }) => !ok).length;
  const unknown = nodes.filter(({ ok, result }) => ok && result === 'Unsupported').length;
  const busy = nodes.filter(({ ok, result }) => ok && result === 'Busy').length;
  const disarmed = nodes.filter(({ ok, result }) => ok && result === 'Disarmed').length;
  const shown = all ? nodes : nodes.slice(0, MAX_ROWS);
  const showsIdentity = nodes.some(({ identity }) => identity);
  const header = headings('NODE', 'DEVICE', ...(showsIdentity ? ['IDENTITY'] : []), 'DETAIL');
  const counts = [
    `${nodes.length - faults - unknown - busy - disarmed} can be fenced`,
    ...(unknown > 0 ? [`${unknown} cannot be checked`] : []),
    ...(busy > 0 ? [counted(busy, 'has its device in use by a fence', 'have their devices in use by a fence')] : []),
    ...(disarmed > 0 ? [counted(disarmed, 'is disarmed for now', 'are disarmed for now')] : []),
    ...(faults > 0 ? [counted(faults, 'has a fault', 'have a fault')] : []),
  ];
  return [
    [title, `, checked ${age(checkedAt, now)} ago`],
    ...table([header, ...shown.map((node) => row(node, showsIdentity))], width),
    ...(shown.length < nodes.length ? [[`and ${nodes.length - shown.length} more (--all shows them)`]] : []),
    [{ text: `${counted(nodes.length, 'node')}: ${counts.join(', ')}`, tone: faults > 0 ? 'red' : 'green' }],
  ];
}

function templateView(template: TemplateVerdict, options: ViewOptions): Line[] {
  const { unknownNodes, hint } = template;
  const text = unknownNodes && describeUnknownNodes(unknownNodes, options.all ? Infinity : 10);
  const notes = [hint, text].flatMap((note) => (note ? paragraph({ text: note, tone: 'red' }, options.width) : []));
  return [...nodesView(template, options), ...notes];
}

export function verdictView({ templates, uncovered }: Verdicts, options: ViewOptions): Line[] {
  const text = `Not covered by ${templates.length > 1 ? 'any of these' : 'this template'}: ${shortList(uncovered, 5)}`;
  return sections(
    ...templates.map((template) => templateView(template, options)),
    uncovered.length > 0 ? paragraph({ text, tone: 'yellow' }, options.width) : [],
  );
}
