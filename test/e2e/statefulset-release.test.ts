// Kubernetes' taint eviction deletes pods by name, tries again, and queues behind a rate limit. If it is at work when
// a StatefulSet's pod is replaced, it deletes the replacement on its healthy node.
import { beforeAll, expect, it } from '@jest/globals';
import { addDeadStatefulSet } from '../rigs/dead-stateful-set.js';
import { fencing, ONE_CYCLE, OUT_OF_SERVICE } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ nodeMonitorGraceSeconds: 3600 });
const far = fencing(lab);

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
});

it.each([
  { node: 'parallel', podManagementPolicy: 'Parallel', replicas: 60 },
  { node: 'ordered', podManagementPolicy: 'OrderedReady', replicas: 20 },
] as const)(
  'OutOfServiceTaint starts each pod once with the policy $podManagementPolicy',
  async ({ node, ...options }) => {
    const replacements = await addDeadStatefulSet(lab, node, options);
    await lab.setNodeReady(node, 'Unknown');
    const outlet = far.outlet(node);

    await far.create(node, { ...far.device(node, outlet), remediationStrategy: 'OutOfServiceTaint' });

    await far.finished(node);
    expect(await replacements.outcome()).toMatchObject({ moved: options.replicas, deletedAgain: [] });
    expect(await far.taints(node)).toContain(OUT_OF_SERVICE);
    expect(outlet.switches).toEqual(ONE_CYCLE);
  },
);

// NodeHealthCheck asks for a fence after 300 s by default, which is also how long pods tolerate an unreachable node.
it.each([
  { node: 'evicting-taint', remediationStrategy: 'OutOfServiceTaint' },
  { node: 'evicting-deletion', remediationStrategy: 'ResourceDeletion' },
] as const)(
  '$remediationStrategy starts each pod once while Kubernetes evicts them from the unreachable node',
  async ({ node, remediationStrategy }) => {
    const tolerations = [
      { key: 'node.kubernetes.io/unreachable', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 3 },
    ];
    const options = { podManagementPolicy: 'Parallel', replicas: 60, spec: { tolerations } } as const;
    const replacements = await addDeadStatefulSet(lab, node, options);
    await lab.setNodeReady(node, 'Unknown');
    const outlet = far.outlet(node).holdAt('after-off');
    await far.create(node, { ...far.device(node, outlet), remediationStrategy });
    await lab.waitFor('the eviction to begin', async () =>
      (await lab.podsOn(node)).some(({ status }) =>
        status?.conditions?.some(({ type }) => type === 'DisruptionTarget'),
      ),
    );

    outlet.letGo();

    await far.finished(node);
    expect(await replacements.outcome()).toMatchObject({ moved: 60, deletedAgain: [] });
    expect(outlet.switches).toEqual(ONE_CYCLE);
  },
);
