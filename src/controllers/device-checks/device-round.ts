import pLimit from 'p-limit';
import { type FenceAction, levelsOf, type PlacedDevice, retryPolicyOf } from '../../api/fencing-spec.js';
import type { RemediationSpec } from '../../api/remediation.js';
import type { DeviceReport, NodeReport } from '../../api/remediation-status.js';
import type { Device } from '../../fence/device.js';
import { MINUTE } from '../../utils/duration.js';
import { describeObstacle, DeviceResolver, isObstacle, type Obstacle } from '../device-resolver.js';
import type { Services } from './services.js';

export interface Round {
  readonly spec: RemediationSpec;
  readonly namespace: string;
  readonly nodeNames: readonly string[];
  /** Nodes that the spec names. The others are left out if nothing selects their machine. */
  readonly named: ReadonlySet<string>;
  readonly signal: AbortSignal;
  readonly onReport: (nodeName: string, report: NodeReport) => Promise<void>;
}

/** Each agent is a Python process of some 25 MiB. */
const PARALLEL_CHECKS = 4;

const isUncovered = (result: Device | Obstacle): boolean => 'faults' in result && result.isUncovered === true;

/** Resolves each node's devices exactly as a fence would, and asks them for their status. */
export async function checkDevices(services: Services, round: Round): Promise<Map<string, NodeReport>> {
  const { api, settings, term, namespace: ownNamespace } = services;
  const { spec, namespace, signal } = round;
  const resolver = new DeviceResolver({ api, settings, spec, namespace, ownNamespace });
  const timeoutMs = Math.min(retryPolicyOf(spec).timeoutMs || MINUTE, MINUTE);

  const resolve = async (placed: PlacedDevice, node: string, action?: FenceAction): Promise<Device | Obstacle> => {
    const pinned = await resolver.pin(placed, node);
    return isObstacle(pinned) ? pinned : resolver.resolve(pinned, node, action);
  };
  const ask = async (device: Device | Obstacle): Promise<DeviceReport> => {
    if (isObstacle(device)) return { result: 'Misconfigured', message: describeObstacle(device) };
    if (device.method === 'Unconfirmed' && !device.canSwitchOn) {
      return { result: 'Unsupported', message: `${device.agent} cannot report the state of the machine` };
    }
    const assertLeading = (): void => term.assertLeading();
    const session = await settings.driver.open([device], { priority: 'Check', timeoutMs, signal, assertLeading });
    const status = await session?.status(device).finally(() => session.close());
    if (!status) return { result: 'Failed' };
    if (status.power !== 'Unknown') return { result: status.power === 'Off' ? 'Off' : 'On' };
    const { cause, message } = status.failure;
    if (cause === 'Interrupted') return ask(device);
    return { result: cause === 'TimedOut' ? 'Unreachable' : cause, message };
  };
  const checkNode = async (node: string): Promise<[string, NodeReport][]> => {
    if (signal.aborted) return [];
    const main = await resolve({ path: '', device: spec }, node);
    if (isUncovered(main) && !round.named.has(node)) return [];
    const fallbacks: Record<string, DeviceReport> = {};
    const report = { ...(await ask(main)), fallbacks };
    for (const level of levelsOf(spec).slice(1)) {
      const action = isObstacle(main) ? undefined : main.action;
      const devices = await Promise.all(
        level.map(async (one) => [one.path, await resolve(one, node, action)] as const),
      );
      // A fallback may serve only some of the nodes.
      if (devices.every(([, device]) => isUncovered(device))) continue;
      for (const [path, device] of devices) fallbacks[path] = await ask(device);
    }
    await round.onReport(node, report);
    return [[node, report]];
  };
  return new Map((await pLimit(PARALLEL_CHECKS).map(round.nodeNames, checkNode)).flat());
}
