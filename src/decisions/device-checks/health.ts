import type { DeviceResult } from '../../api/fencing-vocabulary.js';
import type { Condition } from '../../api/fields.js';
import type { DeviceCheck } from '../../api/remediation-status.js';
import { shortList } from '../../utils/text.js';
import { devicesOf, hasAnswered, isFault } from './reports.js';
import { describeUnknownNodes, type UnknownNode } from './unknown-nodes.js';

type Health = Pick<Condition, 'status' | 'reason' | 'message'>;

interface NamedResult {
  readonly name: string;
  readonly result: DeviceResult;
}

function healthWithoutFaults(all: readonly NamedResult[]): Health {
  const busy = all.filter(({ result }) => result === 'Busy').map(({ name }) => name);
  const inUse = `A fence is using the device of ${shortList(busy)}.`;
  if (all.some(({ result }) => hasAnswered(result))) {
    const message = busy.length > 0 ? `${inUse} Every other device answers.` : 'Every device answers.';
    return { status: 'True', reason: 'DevicesAnswer', message };
  }
  if (busy.length > 0) return { status: 'Unknown', reason: 'DevicesBusy', message: inUse };
  if (all.some(({ result }) => result === 'Disarmed')) {
    return { status: 'Unknown', reason: 'DevicesBusy', message: 'The watchdogs are disarmed for now.' };
  }
  if (all.length > 0)
    return {
      status: 'Unknown',
      reason: 'Unsupported',
      message: 'The fence agent cannot report the state of a machine, so nothing was checked.',
    };
  const message = 'The template has an address or a plug for no Node of this cluster, so it can fence none.';
  return { status: 'Unknown', reason: 'NoNodes', message };
}

/** The condition `DevicesHealthy`. */
export function healthOf(reports: DeviceCheck['nodes'], unknown: readonly UnknownNode[]): Health {
  const all = Object.entries(reports).flatMap(([node, report]) =>
    devicesOf(report).map(([path, { result }]) => ({ name: path ? `${node} ${path}` : node, result })),
  );
  const failing = all.filter(({ result }) => isFault(result)).map(({ name, result }) => `${name} (${result})`);
  const faults = [
    ...(failing.length > 0 ? [`Fencing would not work through ${shortList(failing)}.`] : []),
    ...(unknown.length > 0 ? [describeUnknownNodes(unknown)] : []),
  ];
  if (faults.length === 0) return healthWithoutFaults(all);
  return { status: 'False', reason: failing.length > 0 ? 'DevicesFailing' : 'UnknownNodes', message: faults.join(' ') };
}
