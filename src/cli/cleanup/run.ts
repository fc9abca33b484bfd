import { type Node, nodes } from '../../api/builtin.js';
import { remediations } from '../../api/fencing-vocabulary.js';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../../api/install.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { trimNode } from '../../api/node.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { isConflict, isNotFound } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { updateStatus } from '../../kube/updates.js';
import { UserError } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listIfDefined, type Session } from '../cluster/session.js';
import { warn } from '../output.js';
import { stopSignal } from '../stop-signal.js';
import type { CleanupFlags } from './command.js';
import { allLeaderLeases, signOfController, withControllerStopped } from './controller.js';
import { orderHazard, powerHazard } from './hazards.js';
import { leaveCordoned, refuseMaintenance, warnOfRequests } from './maintenance.js';
import { isOurOwn, removeAll, type Snapshot, withAbandonedWork } from './removal.js';
import { disarmWatchdogs } from './watchdogs.js';

const MAX_PASSES = 8;

/** The marks must come off even if the CRDs were deleted first. */
async function safeSnapshot({ api }: Session, { force }: CleanupFlags): Promise<Snapshot> {
  const found = {
    nodes: await list(api, nodes, {}, { trim: trimNode }),
    reboots: await listIfDefined(api, nodeReboots),
    remediations: await listIfDefined(api, remediations),
    requests: await listIfDefined(api, maintenanceRequests),
  };
  if (!force) refuseMaintenance(found);
  const byName = new Map(found.nodes.map((node) => [node.metadata.name, node]));
  const nodeOf = (name: string): Node | undefined => byName.get(name);
  const hazards = [
    ...found.remediations.flatMap((remediation) => powerHazard(remediation, nodeOf) ?? []),
    ...found.reboots.flatMap((record) => orderHazard(record, nodeOf(record.metadata.name)) ?? []),
  ];
  if (hazards.length === 0 || force) return found;
  throw new UserError(
    `${shortList(hazards, 5)}, so no mark was removed. Keep the controller running until that is over, and try ` +
      'again. If you will see to the machines yourself, run: rekindle cleanup --stop-controller --force',
  );
}

const hasWork = ({ status }: NodeReboot): boolean =>
  (status?.work ?? status?.order ?? status?.health ?? status?.maintenance) !== undefined;

/**
 * The agents are still running, so orders are withdrawn before any cordon goes. An agent that claims one meanwhile
 * causes a conflict, and the next pass sees its claim.
 */
async function withdrawWork(session: Session, flags: CleanupFlags): Promise<{ found: Snapshot; done: Outcome[] }> {
  const done: Outcome[] = [];
  for (let pass = 1; pass <= MAX_PASSES; pass++) {
    const found = await safeSnapshot(session, flags);
    if (!found.reboots.some(hasWork)) return { found, done };
    for (const record of found.reboots.filter(hasWork)) {
      await updateStatus(session.api, nodeReboots, record, withAbandonedWork(record, session.clock.now())).then(
        () =>
          done.push({
            name: `NodeReboot ${record.metadata.name}`,
            result: 'Done',
            message: record.status?.work
              ? 'work abandoned'
              : `${record.status?.health ? 'repairs' : 'requests'} forgotten`,
          }),
        (error: unknown) => {
          if (!isConflict(error) && !isNotFound(error)) throw error;
        },
      );
    }
  }
  throw new UserError('the NodeReboots keep changing. Stop every controller, and try again.');
}

/** They are the user's, so they stay. But their nodes may be well again by the time of the next install. */
function warnOfWaitingFences(found: Snapshot): void {
  const waiting = found.remediations
    .filter((each) => isUnfinished(each) && !isOurOwn(each) && !each.metadata.deletionTimestamp)
    .map(({ metadata }) => keyOf(metadata));
  if (waiting.length === 0) return;
  warn(
    `a later install would carry out these remediations. Delete those that it should not: ${shortList(waiting, 20)}`,
  );
}

function warnOfUnwrittenRecords({ reboots }: Snapshot): void {
  const names = reboots.filter(({ status }) => status?.records?.unwritten).map(({ metadata }) => metadata.name);
  if (names.length === 0) return;
  warn(`a later install will write the DisruptionRecords that wait in these NodeReboots: ${shortList(names, 20)}`);
}

/** Whether it all succeeded. */
async function cleanUpAfterController(session: Session, namespace: string, flags: CleanupFlags): Promise<boolean> {
  const sign = await signOfController(session);
  if (sign) {
    const advice = flags.stopController
      ? `--stop-controller stops only Deployment ${namespace}/${CONTROLLER_NAME}. Check --namespace, or stop it yourself`
      : 'Add --stop-controller';
    throw new UserError(`the controller is running (${sign}), and would put its marks back. ${advice}.`);
  }
  const disarmed = await disarmWatchdogs(session, await safeSnapshot(session, flags), flags.force === true);
  const before = await safeSnapshot(session, flags);
  // Nothing has been removed yet. From here on, a signal lets the cleanup finish.
  session.signal.throwIfAborted();
  const cordoned = await leaveCordoned(session, before);
  const { found, done } = await withdrawWork(session, flags);
  const left = cordoned.map(({ name }) => name);
  const outcomes = [...disarmed, ...cordoned, ...done, ...(await removeAll(session, namespace, found, left))];
  await reportOutcomes(session, outcomes);
  warnOfWaitingFences(found);
  warnOfRequests(found.requests);
  warnOfUnwrittenRecords(found);
  const succeeded = outcomes.every(({ result }) => result !== 'Failed');
  const except = left.length > 0 ? ', except the cordons and Leases of the nodes in maintenance' : '';
  if (succeeded) session.aside.print([[`No mark or finalizer of rekindle is left${except}.`]]);
  return succeeded;
}

export function cleanup(flags: CleanupFlags): Promise<void> {
  return inSession(flags, async (plain) => {
    const session = { ...plain, signal: stopSignal() };
    const namespace =
      flags.namespace || (await allLeaderLeases(session.api))[0]?.metadata.namespace || DEFAULT_NAMESPACE;
    // Asked first as well, so that a controller in the middle of a fence is not even interrupted.
    const check = (): Promise<Snapshot> => safeSnapshot(session, flags);
    const work = (): Promise<boolean> => cleanUpAfterController(session, namespace, flags);
    await (flags.stopController ? withControllerStopped(session, namespace, { check, work }) : check().then(work));
  });
}
