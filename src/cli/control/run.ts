import { randomUUID } from 'node:crypto';
import type { HealthPolicy } from '../../api/health-policy.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { UserError } from '../../utils/errors.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { askFirst } from '../cluster/ask.js';
import { checkReason } from '../cluster/flags.js';
import { type Edit, editEach, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, listAll, type Session } from '../cluster/session.js';
import { chosenTargets, givenNames, readNamed } from '../cluster/targets.js';
import type { ControlFlags, NodeVerb, PolicyVerb } from './command.js';
import { hold, pause, pauseHealth, release, resume, resumeHealth, unlock } from './edits.js';

function checkTerms({ reason, for: forMs }: ControlFlags): void {
  checkReason(reason);
  if (forMs === 0) throw new UserError('--for must be longer than 0. Leave it out for a hold with no end.');
}

export function controlNodes(verb: NodeVerb, words: readonly string[], flags: ControlFlags): Promise<void> {
  checkTerms(flags);
  return inSession(flags, async (session) => {
    const targets = await chosenTargets(session, words, flags);
    if (verb === 'unlock' && targets.length > 1 && !flags.yes) {
      const names = shortList(targets.map(({ name }) => name));
      const consequence = `${names} will stop counting against the budget, so more nodes may be down at once.`;
      await askFirst(session, consequence, `Unlock ${targets.length} nodes?`);
    }
    const terms = { reason: flags.reason, until: flags.for && session.clock.now() + flags.for };
    const edit = (record: NodeReboot): Edit<NodeReboot> => {
      if (verb === 'hold') return hold(record, terms);
      return verb === 'release' ? release(record, randomUUID()) : unlock(record, session.clock.now());
    };
    const records = targets.map(({ record }) => record);
    await reportOutcomes(session, await editEach(session, nodeReboots, records, edit));
  });
}

async function chosenPolicies<P extends KubeObject>(
  { api }: Session,
  resource: Resource<P>,
  words: readonly string[],
  all = false,
): Promise<P[]> {
  if (words.length > 0 && all) throw new UserError('give either names or --all, not both.');
  if (words.length > 0) return readNamed(api, resource, await givenNames(words));
  const policies = await listAll(api, resource);
  const idle = resource.kind === rebootPolicies.kind ? 'rebooted' : 'repaired';
  if (policies.length === 0) throw new UserError(`this cluster has no ${resource.kind}, so nothing is ${idle}.`);
  if (all) return policies;
  throw new UserError(`name a policy (${shortList(policies.map(({ metadata }) => metadata.name))}), or use --all.`);
}

async function controlHealth(
  session: Session,
  verb: PolicyVerb,
  words: readonly string[],
  all?: boolean,
): Promise<void> {
  const policies = await chosenPolicies(session, healthPolicies, words, all);
  const edit = (policy: HealthPolicy): Edit<HealthPolicy> =>
    verb === 'pause' ? pauseHealth(policy) : resumeHealth(policy, session.command);
  await reportOutcomes(session, await editEach(session, healthPolicies, policies, edit));
}

export function controlPolicies(verb: PolicyVerb, words: readonly string[], flags: ControlFlags): Promise<void> {
  return inSession(flags, async (session) => {
    if (flags.health) return controlHealth(session, verb, words, flags.all);
    const policies = await chosenPolicies(session, rebootPolicies, words, flags.all);
    const edit = (policy: RebootPolicy): Edit<RebootPolicy> =>
      verb === 'pause' ? pause(policy) : resume(policy, randomUUID(), session.command);
    await reportOutcomes(session, await editEach(session, rebootPolicies, policies, edit));
  });
}
