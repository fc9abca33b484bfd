import { remediations } from '../../api/fencing-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { targetNodeName } from '../../api/remediation-state.js';
import { UserError } from '../../utils/errors.js';
import { controllerWarning, leaderLeases } from '../cluster/controller-health.js';
import type { ClusterFlags } from '../cluster/flags.js';
import { inSession, listIfAllowed, report, type Session } from '../cluster/session.js';
import { chosenTargets, type Target } from '../cluster/targets.js';
import { warn } from '../output.js';
import { fenceSummary, nodeSummary, withHolderNames } from '../status/overview.js';
import { remedies, type Situation } from './remedies.js';
import { explanationView } from './view.js';

async function observe({ api, command }: Session, target: Target): Promise<Situation> {
  const policyName = target.record.status?.policy;
  const [policy, all = []] = await Promise.all([
    policyName === undefined ? undefined : api.get(rebootPolicies, { name: policyName }),
    listIfAllowed(api, remediations),
  ]);
  const fences = all.filter((remediation) => targetNodeName(remediation) === target.name).map(fenceSummary);
  const records = await Promise.all(
    (policy?.status?.slotHolders ?? []).map(({ node }) => api.get(nodeReboots, { name: node })),
  );
  const holders = records.flatMap((record) => (record ? nodeSummary(record) : []));
  return {
    ...target,
    summary: withHolderNames(nodeSummary(target.record, fences.length > 0 ? fences : undefined), policy?.status),
    policy,
    holders,
    command,
  };
}

export function explain(word: string, flags: ClusterFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const [target, ...others] = await chosenTargets(session, [word], {});
    if (!target || others.length > 0) throw new UserError('explain takes one node.');
    const [situation, leaders] = await Promise.all([observe(session, target), leaderLeases(session.api)]);
    const now = session.clock.now();
    const silence = controllerWarning(leaders, now);
    if (silence) warn(silence);
    const advice = remedies(situation);
    const { summary, policy, record } = situation;
    const data = {
      ...summary,
      slotHolders: policy?.status?.slotHolders,
      history: record.status?.history,
      remedies: advice,
    };
    await report(session, data, (width) => explanationView(situation, advice, { now, width }));
  });
}
