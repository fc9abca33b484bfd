import { randomUUID } from 'node:crypto';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { type Edit, editEach, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listAll, type Session } from '../cluster/session.js';
import { chosenTargets, givenNames, readNamed } from '../cluster/targets.js';
import type { ControlFlags, NodeVerb, PolicyVerb } from './command.js';
import { hold, pause, release, resume, unlock } from './edits.js';

export function controlNodes(verb: NodeVerb, words: readonly string[], flags: ControlFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const targets = await chosenTargets(session, words, flags);
    if (verb === 'unlock' && targets.length > 1 && !flags.yes) {
      const names = shortList(targets.map(({ name }) => name));
      const consequence = `${names} will stop counting against the budget, so more nodes may be down at once.`;
      await askFirst(session, consequence, `Unlock ${targets.length} nodes?`);
    }
    const edit = (record: NodeReboot): Edit<NodeReboot> =>
      ({ hold, release, unlock })[verb](record, session.clock.now());
    const records = targets.map(({ record }) => record);
    await reportOutcomes(session, await editEach(session, nodeReboots, records, edit));
  });
}

async function chosenPolicies({ api }: Session, words: readonly string[], all = false): Promise<RebootPolicy[]> {
  if (words.length > 0 && all) throw new UserError('give either names or --all, not both.');
  if (words.length > 0) return readNamed(api, rebootPolicies, await givenNames(words));
  const policies = await listAll(api, rebootPolicies);
  if (policies.length === 0) throw new UserError('this cluster has no RebootPolicy, so nothing is rebooted.');
  if (all) return policies;
  throw new UserError(`name a policy (${shortList(policies.map(({ metadata }) => metadata.name))}), or use --all.`);
}

export function controlPolicies(verb: PolicyVerb, words: readonly string[], flags: ControlFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const policies = await chosenPolicies(session, words, flags.all);
    const edit = (policy: RebootPolicy): Edit<RebootPolicy> =>
      verb === 'pause' ? pause(policy) : resume(policy, randomUUID(), session.command);
    await reportOutcomes(session, await editEach(session, rebootPolicies, policies, edit));
  });
}
