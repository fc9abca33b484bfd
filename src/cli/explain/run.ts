import { remediations } from '../../api/fencing-vocabulary.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { controllerWarning } from '../../insight/controller-health.js';
import { hostState, type Situation, situationOf } from '../../insight/explanation.js';
import { healthOutlook } from '../../insight/health.js';
import { remedies } from '../../insight/remedies.js';
import { UserError } from '../../utils/errors.js';
import type { ClusterFlags } from '../cluster/flags.js';
import { leaderLeases } from '../cluster/leader-leases.js';
import { inSession, listIfAllowed, report, type Session } from '../cluster/session.js';
import { chosenTargets, type Target } from '../cluster/targets.js';
import { warn } from '../output.js';
import { outlookOf } from './outlook.js';
import { explanationView } from './view.js';

async function observe({ api }: Session, target: Target): Promise<Situation> {
  const policyName = target.record.status?.policy;
  const [policy, policies, health, all = []] = await Promise.all([
    policyName === undefined ? undefined : api.get(rebootPolicies, { name: policyName }),
    listIfAllowed(api, rebootPolicies),
    listIfAllowed(api, healthPolicies),
    listIfAllowed(api, remediations),
  ]);
  const records = await Promise.all(
    (policy?.status?.slotHolders ?? []).map(({ node }) => api.get(nodeReboots, { name: node })),
  );
  return situationOf({
    ...target,
    policies: policies ?? (policy ? [policy] : []),
    healthPolicies: health,
    remediations: all,
    holders: records.filter((record) => record !== undefined),
  });
}

export function explain(word: string, flags: ClusterFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const [target, ...others] = await chosenTargets(session, [word], {});
    if (!target || others.length > 0) throw new UserError('explain takes one node.');
    const [situation, leaders] = await Promise.all([observe(session, target), leaderLeases(session)]);
    const now = session.clock.now();
    const silence = controllerWarning(leaders, now);
    if (silence) warn(silence);
    const advice = remedies(situation).map(({ purpose, words }) => ({ purpose, command: session.command(...words) }));
    const { summary, policy, record, warnings } = situation;
    const drainOutlook = await outlookOf(session, situation);
    const data = {
      ...summary,
      ...hostState(situation),
      slotHolders: policy?.status?.slotHolders,
      history: record.status?.history,
      warnings,
      drainOutlook,
      healthOutlook: healthOutlook(situation, now),
      remedies: advice,
    };
    await report(session, data, (width) => explanationView(situation, advice, { now, width, drainOutlook }));
  });
}
