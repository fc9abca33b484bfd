import type { Node } from '../api/builtin.js';
import { isReady, readyCondition } from '../api/node.js';
import type { RemediationTemplate } from '../api/remediation.js';
import type { NodeReport } from '../api/remediation-status.js';
import { devicesOf, isFault } from '../decisions/device-checks/reports.js';
import { type UnknownNode, unknownNodes } from '../decisions/device-checks/unknown-nodes.js';
import { covers, SELECTS_NO_NODE } from '../decisions/template-coverage.js';
import { keyOf } from '../utils/kube-object.js';
import { hintFor } from './device-hints.js';
import { compareNames } from './wording.js';

// These are what `fence check -o json` prints, so their fields are public.

export interface NodeVerdict extends Omit<NodeReport, 'node'> {
  readonly name: string;
  /** False if the main device or a fallback has a fault. A device that could not be asked is not a fault. */
  readonly ok: boolean;
  /** What a device's error probably means. */
  readonly hint?: string;
}

export interface TemplateVerdict {
  readonly name: string;
  readonly checkedAt?: string;
  readonly nodes: readonly NodeVerdict[];
  /** Why it covers no node, if that is plain. */
  readonly hint?: string;
  /** Names in the template that match no Node. Each is a fault. */
  readonly unknownNodes?: readonly UnknownNode[];
}

export interface Verdicts {
  readonly templates: readonly TemplateVerdict[];
  /** Nodes that none of these templates can fence. */
  readonly uncovered: readonly string[];
}

/** The node's own time is only compared with itself. A report that does not say how the node was leaves the doubt. */
function hasStayedReady(node: Node, then: NodeReport['node']): boolean {
  return isReady(node) && (!then || (then.ready && then.since === readyCondition(node)?.lastTransitionTime));
}

function nodeVerdict(name: string, { node: then, ...report }: NodeReport, node: Node | undefined): NodeVerdict {
  if (report.result === 'Off' && node && hasStayedReady(node, then)) {
    const message = 'The device says off, but the node is Ready: it may belong to another machine';
    return { name, ...report, message, ok: false };
  }
  const devices = devicesOf(report).map(([, device]) => device);
  const hint = devices.map(({ message }) => hintFor(message)).find(Boolean);
  return { name, ...report, ok: !devices.some(({ result }) => isFault(result)), hint };
}

export function verdicts(templates: readonly RemediationTemplate[], nodes: readonly Node[]): Verdicts {
  const byName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const nodeNames = [...byName.keys()];
  const all = templates.map(({ metadata, spec, status }): TemplateVerdict => {
    const { finishedAt, nodes: reports = {} } = status?.deviceCheck ?? {};
    const checked = Object.entries(reports)
      .map(([name, report]) => nodeVerdict(name, report, byName.get(name)))
      .sort((a, b) => Number(a.ok) - Number(b.ok) || compareNames(a.name, b.name));
    const unknown = spec ? unknownNodes(spec.template.spec, nodeNames) : [];
    const hint = spec?.nodeSelector && !nodes.some((node) => covers({ spec }, node)) ? SELECTS_NO_NODE : undefined;
    const verdict = { name: keyOf(metadata), checkedAt: finishedAt, nodes: checked, hint };
    return unknown.length > 0 ? { ...verdict, unknownNodes: unknown } : verdict;
  });
  const covered = new Set(all.flatMap((template) => template.nodes.map(({ name }) => name)));
  return { templates: all, uncovered: nodeNames.filter((name) => !covered.has(name)) };
}

export function isSound({ templates }: Verdicts): boolean {
  return templates.every((one) => !one.unknownNodes && one.nodes.length > 0 && one.nodes.every(({ ok }) => ok));
}
