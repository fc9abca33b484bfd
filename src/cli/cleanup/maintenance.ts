import { type Node, nodes } from '../../api/builtin.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { NO_MARKS, withMarks } from '../../decisions/reboot/marks.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { editEach, type Outcome } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';
import { warn } from '../output.js';

interface Found {
  readonly nodes: readonly Node[];
  readonly reboots: readonly NodeReboot[];
}

function nodesInMaintenance({ nodes: all, reboots }: Found): Node[] {
  const names = new Set(
    reboots.filter(({ status }) => isInMaintenance(status?.work)).map(({ metadata }) => metadata.name),
  );
  return all.filter(({ metadata }) => names.has(metadata.name));
}

export function refuseMaintenance(found: Found): void {
  const names = nodesInMaintenance(found).map(({ metadata }) => metadata.name);
  if (names.length === 0) return;
  throw new UserError(
    `${shortList(names, 5)} ${names.length > 1 ? 'are' : 'is'} in maintenance, so no mark was removed. When the work is done, delete the ` +
      'MaintenanceRequests, and keep the controller running until it has taken the node back. Then try again. ' +
      'To go on and leave the cordons, run: rekindle cleanup --stop-controller --force',
  );
}

/** Removes our record of the cordon and leaves the cordon. This comes first, so that no later step can uncordon the node. */
export async function leaveCordoned(session: Session, found: Found): Promise<Outcome[]> {
  const outcomes = await editEach(session, nodes, nodesInMaintenance(found), (node) => {
    const unmarked = withMarks(node, NO_MARKS);
    const object = { ...unmarked, spec: { ...unmarked.spec, unschedulable: true } };
    const next = session.command('kubectl', 'uncordon', node.metadata.name);
    return { result: 'Done', message: 'in maintenance, so left cordoned. When the work is done:', next, object };
  });
  const failed = outcomes.find(({ result }) => result === 'Failed');
  if (failed) throw new UserError(`cannot leave ${failed.name} cordoned: ${failed.message}`);
  return outcomes;
}

/** They are the user's, so they stay. */
export function warnOfRequests(requests: readonly MaintenanceRequest[]): void {
  const open = requests.filter(({ metadata, status }) => !metadata.deletionTimestamp && status?.phase !== 'Failed');
  if (open.length === 0) return;
  const names = open.map(({ metadata }) => metadata.name);
  warn(`a later install would drain nodes for these MaintenanceRequests. Delete them: ${shortList(names, 20)}`);
}
