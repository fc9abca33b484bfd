import type { IdentityAnswer } from '../../api/fence-results.js';
import { isReady, readyCondition } from '../../api/node.js';
import type { DeviceReport, NodeReport } from '../../api/remediation-status.js';
import { withIdentity } from '../../decisions/device-checks/identity.js';
import type { Facts } from '../../decisions/device-checks/next.js';
import { BUSY, hasAnswered, reportOf, watchdogReportOf } from '../../decisions/device-checks/reports.js';
import { earlierCheck } from '../../decisions/fencing/identity.js';
import type { Machines } from '../../decisions/fencing/machines.js';
import type { Device } from '../../fence/device.js';
import type { DeviceSession } from '../../fence/driver.js';
import { childController } from '../../utils/abort.js';
import { describeObstacle, isObstacle } from '../device-resolver.js';
import { optionsDigest } from '../machine-records.js';
import type { Logins } from './logins.js';
import type { NodeDevices, Resolution } from './resolve.js';
import type { Services } from './services.js';

interface AskOptions {
  readonly facts: Facts;
  readonly machines: Machines;
  readonly logins: Logins;
  /** By node. Only in a round that adds to the last one, with the same spec and Secrets. */
  readonly earlier?: Readonly<Record<string, NodeReport>>;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** If false, a device that a fence is using is reported as `Busy`. */
  readonly waitsForFences: boolean;
}

interface Reply {
  readonly report: DeviceReport;
  /** Unset if it was not asked which machine it switches. */
  readonly answer?: IdentityAnswer;
}

async function askInSession(session: DeviceSession, device: Device): Promise<Reply> {
  const report = (device.method === 'Watchdog' ? watchdogReportOf : reportOf)(await session.status(device));
  // A second refused login would only bring the BMC closer to locking its user out.
  return { report, answer: hasAnswered(report.result) ? await session.identify?.(device) : undefined };
}

async function askDevice(services: Services, device: Device, options: AskOptions): Promise<Reply> {
  if (device.method === 'Unconfirmed' && !device.canSwitchOn) {
    return { report: { result: 'Unsupported', message: `${device.agent} cannot report the state of the machine` } };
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
      if (!session) return { report: BUSY };
      const reply = await askInSession(session, device).finally(() => session.close());
      // The fence that interrupted it may only have needed the room, and not this device.
      if (reply.report !== BUSY) return reply;
    }
  } finally {
    wait.abort();
  }
}

/** A node is asked each minute while one of its devices is busy or disarmed. A refused login must not be sent that often. */
function standingRefusal({ earlier }: AskOptions, node: string, path: string): DeviceReport | undefined {
  const { result, message } = (path === '' ? earlier?.[node] : earlier?.[node]?.fallbacks?.[path]) ?? {};
  // To fence_ipmilan, a wrong password is a failure like any other.
  return result === 'LoginRefused' || result === 'Failed' ? { result, message } : undefined;
}

async function replyOf(services: Services, node: string, one: Resolution, options: AskOptions): Promise<Reply> {
  if (isObstacle(one.result)) return { report: { result: 'Misconfigured', message: describeObstacle(one.result) } };
  const refusal = standingRefusal(options, node, one.path);
  if (refusal) return { report: refusal };
  const device = { ...one.result, systemUuid: options.machines.records.get(node)?.systemUUID };
  return options.logins.check(device, () => askDevice(services, device, options));
}

async function checkDevice(
  services: Services,
  all: NodeDevices,
  one: Resolution,
  options: AskOptions,
): Promise<DeviceReport> {
  const { facts, machines } = options;
  const { node: nodeName } = all;
  const { report, answer } = await replyOf(services, nodeName, one, options);
  if (!one.device) return report;
  const level = [all.main, ...all.fallbacks].flatMap((other) =>
    other.level === one.level ? (other.device ?? []) : [],
  );
  const own = { nodeName, optionsDigest: optionsDigest(machines, nodeName, [one.device]) };
  return withIdentity(report, {
    ...{ ...own, machines, levelDigest: optionsDigest(machines, nodeName, level) },
    ...{ answer: answer ?? { kind: 'Unsupported' }, addresses: { sameAs: one.sameAddressAs } },
    earlier: earlierCheck([facts.template], own, services.clock.now()),
    isRequired: facts.spec.requireIdentity ?? false,
  });
}

function isBeingFenced({ remediations }: Services, nodeName: string): boolean {
  return [...remediations.values()].some(({ status: { fencing } = {} }) => {
    return fencing?.nodeName === nodeName && fencing.switched !== undefined && fencing.phase !== 'Finished';
  });
}

/** Asks a node's devices for their status and their machine, one after the other. */
export async function askNode(services: Services, devices: NodeDevices, options: AskOptions): Promise<NodeReport> {
  const node = services.nodes.get(devices.node);
  const main = await checkDevice(services, devices, devices.main, options);
  const fallbacks: Record<string, DeviceReport> = {};
  for (const one of devices.fallbacks) fallbacks[one.path] = await checkDevice(services, devices, one, options);
  if (main.result !== 'Off' || !node) return { ...main, fallbacks };
  // It is Ready only because Kubernetes has not missed it yet.
  if (isReady(node) && isBeingFenced(services, devices.node)) return { ...main, ...BUSY, fallbacks };
  return { ...main, fallbacks, node: { ready: isReady(node), since: readyCondition(node)?.lastTransitionTime } };
}
