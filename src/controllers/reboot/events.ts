import { isInMaintenance } from '../../api/maintenance-state.js';
import type { HistoryEntry, NodeRebootStatus } from '../../api/node-reboot.js';
import { overdueNews } from '../../decisions/reboot/deadline.js';
import { needsAgent, reboots } from '../../decisions/reboot/due-work.js';
import { newWorkEntries } from '../../decisions/reboot/history.js';
import type { EventDraft } from '../../kube/events.js';
import { keyOf } from '../../utils/kube-object.js';

type Describe = (before: NodeRebootStatus, after: NodeRebootStatus) => EventDraft | false | undefined;

const normal = (reason: string, message: string): EventDraft => ({ type: 'Normal', reason, message });
const warning = (reason: string, message: string): EventDraft => ({ type: 'Warning', reason, message });

const marksProblem = ({ waitingFor }: NodeRebootStatus): string | undefined =>
  waitingFor?.find(({ reason }) => reason === 'Marks')?.message;

const TRANSITIONS: readonly Describe[] = [
  (before, { work }) =>
    work?.cordonedAt !== undefined &&
    before.work?.cordonedAt === undefined &&
    normal('Draining', `Draining the node: ${work.reason}`),
  (before, { work }) =>
    work?.drainForced &&
    !before.work?.drainForced &&
    warning('DrainForced', 'The drain timed out; going on regardless'),
  (before, { work }) =>
    work?.volumesLeft !== undefined &&
    before.work?.volumesLeft === undefined &&
    warning('VolumesInUse', `Going on, though volume ${work.volumesLeft} is still in use after drain.volumeTimeout`),
  (before, { work, order }) =>
    work?.claimed &&
    needsAgent(work) &&
    !before.work?.claimed &&
    (reboots(work.actions)
      ? normal('Rebooting', 'The agent has taken the order to reboot')
      : normal(
          'Applying',
          `The agent runs: ${order?.actions.map(({ type, unit }) => `${type} ${unit ?? ''}`.trim()).join(', ') ?? ''}`,
        )),
  (before, { work }) =>
    work && isInMaintenance(work) && !isInMaintenance(before.work) && normal('InMaintenance', work.reason),
  (before, { work }) =>
    work &&
    !isInMaintenance(work) &&
    isInMaintenance(before.work) &&
    normal('MaintenanceEnded', 'The last request was deleted. The node keeps its slot until it is back'),
  (before, { work, rebootInstead }) =>
    work &&
    rebootInstead !== undefined &&
    before.rebootInstead === undefined &&
    warning('RebootingInstead', work.reason),
  (before, { work }) =>
    work?.escalation &&
    !before.work?.escalation &&
    (work.drill ? normal : warning)(
      work.drill ? 'Drilling' : 'Escalated',
      `Power-cycling the node through FenceAgentsRemediation ${keyOf(work.escalation)}`,
    ),
  (before, after) =>
    after.lockExpired &&
    !before.lockExpired &&
    warning('LockExpired', 'The node has been down for longer than lockTtl, and no longer holds a slot'),
  (before, after) =>
    after.phase === 'Failed' &&
    before.phase !== 'Failed' &&
    !after.failure &&
    warning('StillDue', after.waitingFor?.find(({ reason }) => reason === 'Failed')?.message ?? 'Still due'),
  (before, after) => {
    const news = overdueNews(before, after);
    return news !== undefined && warning('Overdue', news);
  },
  (before, after) => {
    const problem = marksProblem(after);
    return problem !== undefined && marksProblem(before) === undefined && warning('MarksFailed', problem);
  },
];

function ending({ outcome, reason, message }: HistoryEntry): EventDraft {
  if (outcome === 'Succeeded') return normal(reason, `The node is back: ${message}`);
  return outcome === 'Failed' ? warning(reason, message) : warning('Aborted', `Undone (${reason}): ${message}`);
}

/** The events for one stored change of a NodeReboot's status. */
export function eventsBetween(before: NodeRebootStatus, after: NodeRebootStatus): EventDraft[] {
  const transitions = TRANSITIONS.map((describe) => describe(before, after)).filter((event) => !!event);
  return [...newWorkEntries(before, after).map(ending), ...transitions];
}
