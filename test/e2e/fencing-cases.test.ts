import { beforeAll, describe, expect, it } from '@jest/globals';
import { secrets } from '../../src/api/builtin.js';
import { FENCING_TAINTS } from '../../src/api/fencing-vocabulary.js';
import { toSecondTimestamp, toTimestamp } from '../../src/utils/timestamp.js';
import { ALL_TAINTS, fencing, forNode, NO_SCHEDULE, ONE_CYCLE, OUT_OF_SERVICE } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
const namespace = 'rekindle-system';
const CONFIRMED_OFF = 'rekindle.dev/confirmed-off';

const reasons = async (name: string) => (await far.events(name)).map(({ reason }) => reason);

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
});

describe('the target', () => {
  it.concurrent('is the node in the annotation, not the one that shares the name', async () => {
    const [meant, namesake] = [await far.addTarget('meant'), await far.addTarget('namesake')];
    const plugs = { meant: meant.outlet.plug, namesake: namesake.outlet.plug };

    await namesake.fence({ nodeparameters: { '--plug': plugs } }, forNode('meant'));

    await far.finished('namesake');
    expect(await far.outcome('meant', meant.outlet)).toEqual({ switches: ONE_CYCLE, pods: [], taints: ALL_TAINTS });
    expect(await far.outcome('namesake', namesake.outlet)).toEqual({ switches: [], pods: ['namesake-db'], taints: [] });
  });

  it.concurrent('is cycled once and keeps its taints, however it flaps', async () => {
    const { outlet, fence } = await far.addTarget('flapping');
    await fence();
    await far.finished('flapping');

    for (const ready of ['False', 'True', 'Unknown', 'True'] as const) await lab.setNodeReady('flapping', ready);
    await far.annotate('flapping', { 'remediation.medik8s.io/healthy-delay': toSecondTimestamp(Date.now()) });

    const fenced = { switches: ONE_CYCLE, pods: [], taints: ALL_TAINTS };
    await consistently(async () => expect(await far.outcome('flapping', outlet)).toEqual(fenced), 1500);
    await far.condition('flapping', 'Succeeded', 'True');
  });

  it.concurrent('loses our taints if it has booted and does not become Ready', async () => {
    const { fence } = await far.addTarget('no-network');
    await far.setBootId('no-network', 'first');
    await fence();
    await far.finished('no-network');

    await far.setBootId('no-network', 'second');

    const { status } = await far.until('no-network', 'to set its timer', (one) => one.status?.fencing?.liftTaintsAt);
    expect(Date.parse(status!.fencing!.liftTaintsAt!) - Date.now()).toBeGreaterThan(60_000);
    expect(await far.taints('no-network')).toEqual(ALL_TAINTS);
    await far.patchStatus('no-network', { fencing: { liftTaintsAt: toTimestamp(Date.now()) } });
    await lab.eventually(async () => expect(await far.taints('no-network')).toEqual([]));
    await lab.eventually(async () => expect(await reasons('no-network')).toContain('TaintsLifted'));
  });
});

it.concurrent.each(['True', 'False'] as const)(
  'a node with Ready=%s that makes its lost Lease again was not switched off',
  async (ready) => {
    const name = `leaseless-${ready.toLowerCase()}`;
    const { outlet, fence } = await far.addTarget(name, { ready });
    await fence();
    await far.until(name, 'to listen', ({ status }) => status?.fencing?.heartbeat);

    await far.renewLease(name);

    await far.condition(name, 'Succeeded', 'False/NodeStillRunning');
    await far.finished(name);
    expect([outlet.switches, await far.pods(name)]).toEqual([ONE_CYCLE, [`${name}-db`]]);
  },
);

describe('a remediation that a Machine owns', () => {
  const [OPENSHIFT, CLUSTER_API] = ['machine.openshift.io', 'cluster.x-k8s.io'];
  const machines = (group: string) => ({
    ...{ apiVersion: `${group}/v1beta1`, kind: 'Machine' },
    ...{ plural: 'machines', namespaced: true },
  });

  beforeAll(async () => {
    for (const group of [OPENSHIFT, CLUSTER_API]) {
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      await lab.apply({
        ...{ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' },
        metadata: { name: `machines.${group}` },
        spec: {
          ...{ group, scope: 'Namespaced', names: { kind: 'Machine', plural: 'machines' } },
          versions: [{ name: 'v1beta1', served: true, storage: true, schema }],
        },
      });
      await lab.eventually(() => lab.api.listPage(machines(group), {}));
    }
  });

  const [found, elsewhere] = ['True', 'False/NodeInAnotherCluster'];
  it.concurrent.each([
    { name: 'openshift', group: OPENSHIFT, uid: undefined, want: found },
    { name: 'openshift-stale', group: OPENSHIFT, uid: 'other', want: 'False/RemediationFinishedNodeNotFound' },
    { name: 'capi-here', group: CLUSTER_API, uid: 'own', want: found },
    { name: 'capi-elsewhere', group: CLUSTER_API, uid: 'other', want: elsewhere },
    { name: 'capi-unproven', group: CLUSTER_API, uid: undefined, want: elsewhere },
  ])('$name ends with Succeeded=$want', async ({ name, group, uid, want }) => {
    const target = await far.addTarget(name);
    const [{ apiVersion, kind }, machine] = [machines(group), `machine-${name}`];
    const status = { nodeRef: { name, uid: uid === 'own' ? target.uid : uid } };
    const { metadata } = await lab.api.create(machines(group), { metadata: { namespace, name: machine }, status });

    await far.create(machine, target.spec, {
      ownerReferences: [{ apiVersion, kind, name: machine, uid: metadata.uid }],
    });

    await far.condition(machine, 'Succeeded', want);
    await far.finished(machine);
    expect(await far.outcome(name, target.outlet)).toEqual(
      want === found
        ? { switches: ONE_CYCLE, pods: [], taints: ALL_TAINTS }
        : { switches: [], pods: [`${name}-db`], taints: [] },
    );
  });
});

describe('taints', () => {
  it.concurrent('go with the last of two remediations, which take turns', async () => {
    const { outlet, spec, fence } = await far.addTarget('twice');
    outlet.holdAt('after-off');
    await fence();
    await lab.waitFor('the agent', () => outlet.isHeld);

    await far.create('twice-more', { ...spec, remediationStrategy: 'ResourceDeletion' }, forNode('twice'));

    await far.condition('twice-more', 'Waiting', 'True/OtherRemediationActive');
    expect(outlet.calls).toEqual(['off']);
    outlet.letGo();
    await Promise.all([far.finished('twice'), far.finished('twice-more')]);
    expect(outlet.switches).toEqual([...ONE_CYCLE, ...ONE_CYCLE]);
    await far.patch('twice', { spec: { remediationStrategy: 'ResourceDeletion' } });
    await far.remove('twice').then(() => far.gone('twice'));
    expect(await far.taints('twice')).toEqual([NO_SCHEDULE]);
    await far.remove('twice-more').then(() => far.gone('twice-more'));
    expect(await far.taints('twice')).toEqual([]);
  });

  it.concurrent('that an administrator set stay', async () => {
    const { fence } = await far.addTarget('hand-tainted');
    await far.setTaints('hand-tainted', [FENCING_TAINTS[2]]);
    await fence();
    await far.finished('hand-tainted');

    await far.remove('hand-tainted').then(() => far.gone('hand-tainted'));

    expect(await far.taints('hand-tainted')).toEqual([OUT_OF_SERVICE]);
  });
});

describe('agents of other kinds', () => {
  it.concurrent('a fabric agent cuts a node off, and never lets it back', async () => {
    const { outlet, fence } = await far.addTarget('fabric');
    await far.renewLease('fabric');

    await fence({ agent: 'fence_fabric', sharedparameters: { '--action': 'off' } });

    await far.condition('fabric', 'Succeeded', 'True');
    await far.remove('fabric').then(() => far.gone('fabric'));
    expect([outlet.calls, await far.pods('fabric')]).toEqual([['off', 'status'], []]);
  });

  it.concurrent('one that returns before the power goes releases only when the node falls silent', async () => {
    const { outlet, fence } = await far.addTarget('blind', { ready: 'True' });
    await far.renewLease('blind', 5);

    await fence({ agent: 'fence_blind' });

    await far.until('blind', 'to listen', ({ status }) => status?.fencing?.phase === 'Confirming');
    await consistently(async () => {
      await far.renewLease('blind', 5);
      expect(await far.pods('blind')).toEqual(['blind-db']);
    }, 9000);
    await far.condition('blind', 'Succeeded', 'True');
    expect([outlet.calls, await far.pods('blind')]).toEqual([['reboot'], []]);
    await lab.eventually(async () => expect(await reasons('blind')).toContain('UnconfirmedFence'));
  });
});

describe("a person's word that the machine is off", () => {
  async function failedFence(name: string, ready: 'True' | 'Unknown') {
    const target = await far.addTarget(name, { ready });
    target.outlet.breakDown();
    await target.fence({ timeout: '3s' });
    await far.condition(name, 'Succeeded', 'False');
    return target;
  }

  it.concurrent('releases after a failed fence, and the machine is never switched on', async () => {
    const { outlet, uid } = await failedFence('unplugged', 'Unknown');

    await far.annotate('unplugged', { [CONFIRMED_OFF]: uid });

    await far.condition('unplugged', 'Succeeded', 'True');
    outlet.write('power', 'off');
    outlet.at('before-status').at('before-on');
    expect([await far.pods('unplugged'), await far.taints('unplugged')]).toEqual([[], ALL_TAINTS]);
    await far.remove('unplugged').then(() => far.gone('unplugged'));
    expect(outlet.calls).not.toContain('on');
  });

  it.concurrent.each([
    { name: 'said-ready', ready: 'True' as const, word: undefined, want: 'False/NodeReady' },
    { name: 'said-wrong', ready: 'Unknown' as const, word: 'true', want: 'False/WrongNode' },
  ])('is refused with $want', async ({ name, ready, word, want }) => {
    const { uid } = await failedFence(name, ready);

    await far.annotate(name, { [CONFIRMED_OFF]: word ?? uid });

    await far.condition(name, 'ConfirmedOff', want);
    expect([await far.pods(name), await far.taints(name)]).toEqual([[`${name}-db`], [NO_SCHEDULE]]);
  });
});

describe('the old default Secret', () => {
  const name = 'fence-agents-credentials-shared';

  it('is used where none is named, and switches the machine on even after it is deleted', async () => {
    const { outlet, fence } = await far.addTarget('defaulted');
    outlet.holdAt('after-off').at('before-on', '[ "$password" = for-defaulted ] || exit 1');
    await far.setSecret(name, { '--password': 'for-{{.NodeName}}' });
    await fence();
    await lab.waitFor('the agent', () => outlet.isHeld);

    await lab.api.delete(secrets, { namespace, name });
    outlet.letGo();

    await far.condition('defaulted', 'PoweredOn', 'True');
  });

  it('is found in any namespace whose Secrets we may read', async () => {
    const { outlet, fence } = await far.addTarget('abroad');
    const create = (...args: string[]) => lab.kubectl(['create', '-n', 'default', ...args]);
    await create('role', 'secrets', '--verb=get', '--resource=secrets');
    await create('rolebinding', 'secrets', '--role=secrets', `--serviceaccount=${namespace}:rekindle-controller`);
    await create('secret', 'generic', name, '--from-literal=--username=abroad');

    await fence({}, { namespace: 'default' });

    await lab.eventually(() => expect(outlet.switches).toEqual(ONE_CYCLE));
    expect(outlet.read('input')).toContain('username=abroad\n');
  });
});

it('a Ready control-plane node waits until the others have a majority', async () => {
  const labels = { 'node-role.kubernetes.io/control-plane': '' };
  const { outlet, fence } = await far.addTarget('cp-1', { ready: 'True', labels });
  await Promise.all([lab.addNode('cp-2', { labels }), lab.addNode('cp-3', { labels, ready: 'False' })]);

  await fence();

  await lab.eventually(async () =>
    expect((await far.condition('cp-1', 'Waiting', 'True/ControlPlaneQuorum')).message).toContain('only 1 of 3'),
  );
  expect(outlet.calls).toEqual([]);
  await lab.setNodeReady('cp-3', 'True');
  await far.condition('cp-1', 'Succeeded', 'True');
});
