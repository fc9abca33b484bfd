import { isReady, readyCondition } from '../../api/node.js';
import type { DeviceReport, NodeReport } from '../../api/remediation-status.js';
import { BUSY, reportOf } from '../../decisions/device-checks/reports.js';
import type { Device } from '../../fence/device.js';
import { childController } from '../../utils/abort.js';
import { describeObstacle, isObstacle, type Obstacle } from '../device-resolver.js';
import type { NodeDevices } from './resolve.js';
import type { Services } from './services.js';

export interface AskOptions {
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** If false, a device that a fence is using is reported as `Busy`. */
  readonly waitsForFences: boolean;
}

async function askDevice(services: Services, device: Device | Obstacle, options: AskOptions): Promise<DeviceReport> {
  if (isObstacle(device)) return { result: 'Misconfigured', message: describeObstacle(device) };
  if (device.method === 'Unconfirmed' && !device.canSwitchOn) {
    return { result: 'Unsupported', message: `${device.agent} cannot report the state of the machine` };
  }
  const wait = childController(options.signal);
  try {
    for (;;) {
      const session = await services.settings.driver.open([device], {
        priority: 'Check',
        timeoutMs: options.timeoutMs,
        signal: wait.signal,
        assertLeading: () => services.term.assertLeading(),
        onHostBusy: options.waitsForFences ? undefined : () => wait.abort(),
      });
      if (!session) return BUSY;
      const report = reportOf(await session.status(device).finally(() => session.close()));
      // The fence that interrupted it may only have needed the room, and not this device.
      if (report.result !== 'Busy') return report;
    }
  } finally {
    wait.abort();
  }
}

function isBeingFenced({ remediations }: Services, nodeName: string): boolean {
  return [...remediations.values()].some(({ status: { fencing } = {} }) => {
    return fencing?.nodeName === nodeName && fencing.switched !== undefined && fencing.phase !== 'Finished';
  });
}

/** Asks a node's devices for their status, one after the other. */
export async function askNode(services: Services, devices: NodeDevices, options: AskOptions): Promise<NodeReport> {
  const node = services.nodes.get(devices.node);
  const main = await askDevice(services, devices.main, options);
  const fallbacks: Record<string, DeviceReport> = {};
  for (const [path, device] of devices.fallbacks) fallbacks[path] = await askDevice(services, device, options);
  if (main.result !== 'Off' || !node) return { ...main, fallbacks };
  // It is Ready only because Kubernetes has not missed it yet.
  if (isReady(node) && isBeingFenced(services, devices.node)) return { ...BUSY, fallbacks };
  return { ...main, fallbacks, node: { ready: isReady(node), since: readyCondition(node)?.lastTransitionTime } };
}
