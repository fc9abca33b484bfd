import { lockName } from '../../api/fleetlock.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import { LOCK_ENDS, type LockEnd, type LockTrouble, nextTidy } from '../../decisions/fleetlock.js';
import type { Result } from '../../kube/work-queue.js';
import { Counter, Gauge } from '../../utils/metrics.js';
import type { Controller, Environment, Leading } from '../context.js';
import { maintenanceRequestSource } from '../maintenance/sources.js';

const WARNINGS: Readonly<Partial<Record<LockEnd | LockTrouble, string>>> = {
  NoReboot:
    'The node was told that it may reboot, but it has not reported a new boot. It stays cordoned, since it may yet reboot. ' +
    'See `journalctl -u zincati` there. To give the reboot up, stop Zincati and then delete this request.',
  NoSteadyState:
    'The node has rebooted, but Zincati has not reported back. The node stays cordoned. ' +
    'See `journalctl -u zincati` there. If the node is well, delete this request.',
  GivenBack: 'Zincati reported back, but the node has not rebooted. The controller has deleted the request.',
  Abandoned: 'Zincati stopped asking before it was allowed to reboot. The controller has deleted the request.',
};

interface Metrics {
  readonly ended: Counter;
  readonly late: Gauge;
}

async function lead({ clock, dryRun }: Environment, metrics: Metrics, leading: Leading): Promise<void> {
  const { api, nodes, events } = leading;
  const requests = leading.cache(maintenanceRequestSource);
  const troubles = new Map<string, LockTrouble>();

  function noteTrouble(node: string, reason: LockTrouble | undefined): boolean {
    const old = troubles.get(node);
    if (old === reason) return false;
    if (old) metrics.late.remove({ node, reason: old });
    troubles.delete(node);
    if (reason) {
      troubles.set(node, reason);
      metrics.late.set({ node, reason }, 1);
    }
    return true;
  }

  async function reconcile(name: string): Promise<Result> {
    const request = requests.get(lockName(name));
    const step = nextTidy({ node: nodes.get(name), request }, clock.now());
    const warn = (reason: LockEnd | LockTrouble): void => {
      const message = WARNINGS[reason];
      if (request && message) events.record(maintenanceRequests, request, { type: 'Warning', reason, message });
    };
    const trouble = step.kind === 'keep' ? step.trouble : undefined;
    if (noteTrouble(name, trouble) && trouble) warn(trouble);
    if (step.kind === 'keep') return { requeueAt: step.until };
    if (!request || dryRun) return {};
    // Guarded by the version: another replica may just have said yes.
    const { uid, resourceVersion } = request.metadata;
    if (await api.delete(maintenanceRequests, request.metadata, { uid, resourceVersion })) {
      metrics.ended.inc({ reason: step.reason });
      warn(step.reason);
    }
    return {};
  }

  const queue = leading.queue({ name: 'fleetlock', workers: 1, reconcile });
  const look = (node: string | undefined): void => {
    if (node !== undefined && (requests.get(lockName(node)) || troubles.has(node))) queue.add(node);
  };
  await nodes.untilListed();
  nodes.onChange(look);
  requests.onChange((_, now, before) => look((now ?? before)?.spec.nodeName));
  await queue.run();
  metrics.late.reset();
}

/** Ends the requests of FleetLock's clients, and reports the grants that lead nowhere. */
export function fleetLockController(environment: Environment): Controller {
  const registers = [environment.registry];
  const ended = new Counter({
    name: 'rekindle_fleetlock_ended_total',
    help: 'FleetLock requests that the leader ended, by reason.',
    labelNames: ['reason'],
    registers,
  });
  for (const reason of LOCK_ENDS) ended.inc({ reason }, 0);
  const late = new Gauge({
    name: 'rekindle_fleetlock_grant_late',
    help: '1 for a node that was told to reboot, and has not, or has not reported back.',
    labelNames: ['node', 'reason'],
    registers,
  });
  return { run: (leading) => lead(environment, { ended, late }, leading) };
}
