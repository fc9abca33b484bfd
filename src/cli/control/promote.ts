import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { isPromoted, promotionFor } from '../../decisions/reboot/stages/own-need.js';
import { counted } from '../../insight/wording.js';
import { isOrderClaimed, stoppagesOf } from '../../insight/work-state.js';
import { shortList } from '../../utils/text.js';
import type { ClusterFlags } from '../cluster/flags.js';
import { editEach, type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listAll, type Session } from '../cluster/session.js';
import { givenNames, readNamed } from '../cluster/targets.js';

function nothingToDo(policy: RebootPolicy, due: readonly NodeReboot[]): Omit<Outcome, 'name'> | undefined {
  if (!policy.spec?.after?.length)
    return { result: 'Failed', message: 'it has no "after", so it waits for no canary. Name the policy that waits' };
  if (due.length === 0) return { result: 'Unchanged', message: 'no node is due, so none is promoted' };
  return due.every(isPromoted)
    ? { result: 'Unchanged', message: 'the nodes that are due are promoted already' }
    : undefined;
}

/** One outcome for the policy, and one for each node that could not be written. */
async function promotePolicy(session: Session, policy: RebootPolicy, all: readonly NodeReboot[]): Promise<Outcome[]> {
  const { name } = policy.metadata;
  const due = all.filter((each) => each.status?.policy === name && promotionFor(each.status) && !isOrderClaimed(each));
  const unchanged = nothingToDo(policy, due);
  if (unchanged) return [{ name, ...unchanged }];
  // From the first reading, because a node that changes meanwhile may have the next patch.
  const promotions = new Map(due.map(({ metadata, status }) => [metadata.name, promotionFor(status)]));
  const outcomes = await editEach(session, nodeReboots, due, (record) => {
    const spec = { ...record.spec, promoted: promotions.get(record.metadata.name) };
    return { result: 'Done', message: 'promoted', object: { ...record, spec } };
  });
  const failed = outcomes.filter(({ result }) => result === 'Failed');
  const done = outcomes.flatMap((outcome) => (outcome.result === 'Done' ? outcome.name : []));
  if (done.length === 0) return failed;
  const [stoppage] = stoppagesOf(policy);
  const note = stoppage ? `. The policy is ${stoppage.toLowerCase()}, so they still wait` : '';
  const message = `promoted ${counted(done.length, 'node')} (${shortList(done)})${note}`;
  return [{ name, result: 'Done', message }, ...failed];
}

export function promote(words: readonly string[], flags: ClusterFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const policies = await readNamed(session.api, rebootPolicies, await givenNames(words));
    const records = await listAll(session.api, nodeReboots);
    const outcomes: Outcome[][] = [];
    for (const policy of policies) outcomes.push(await promotePolicy(session, policy, records));
    await reportOutcomes(session, outcomes.flat());
  });
}
