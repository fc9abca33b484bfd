import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { nodes, type Pod, pods } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { LEADER_LEASE } from '../../src/api/install.js';
import { isReady } from '../../src/api/node.js';
import { leases } from '../../src/kube/lease.js';
import { list, listSnapshot } from '../../src/kube/list.js';
import type { Lab } from '../../src/lab/lab.js';
import { IPMI_OPTIONS } from '../../src/lab/machine/bmc.js';
import { startCluster } from '../rigs/nodes/cluster.js';
import { Image } from '../rigs/nodes/images.js';
import { CONTROL_PLANE_ADDRESS } from '../rigs/nodes/network.js';
import type { RealNode } from '../rigs/nodes/real-node.js';
import { workloadManifest } from '../../src/lab/objects.js';
import { messageOf } from '../../src/utils/errors.js';
import { helm } from '../e2e/support/helm.js';

/** Not the default, so that nothing can rely on that. */
export const NAMESPACE = 'node-care';
export const CONTROLLERS = 'app.kubernetes.io/component=controller';
export const AGENTS = 'app.kubernetes.io/component=agent';

export let lab: Lab;
export let machines: readonly RealNode[];

export function useCluster() {
  beforeAll(async () => {
    ({ lab, nodes: machines } = await startCluster());
  });
  afterAll(() => lab?.stop());
}

export const machine = (name?: string) => machines.find((each) => each.name === name)!;

export const release = (args: string[], values?: object) =>
  helm([...args, `--namespace=${NAMESPACE}`, '--timeout=10m'], { kubeconfig: lab.kubeconfig, values });

export const ownLogs = (lines: number) =>
  lab.kubectl([
    ...['logs', `--namespace=${NAMESPACE}`, '--selector=app.kubernetes.io/name=rekindle'],
    ...['--prefix', '--ignore-errors', `--tail=${lines}`, '--request-timeout=20s'],
  ]);

export async function clusterState() {
  const state = lab.kubectl(['get', 'nodes,pods,nodereboots,fenceagentsremediations', '-A', '--output=wide']);
  return (await Promise.all([state.catch(messageOf), ownLogs(25).catch(messageOf)])).join('\n');
}

export function eventually<T>(check: () => T | Promise<T>, timeoutMs = 240_000): Promise<T> {
  return lab.eventually(check, { timeoutMs, signal: AbortSignal.any(machines.map(({ broken }) => broken)) });
}

const isServing = ({ metadata, status }: Pod) =>
  !metadata.deletionTimestamp && status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');

/** Waits until exactly `count` pods match, all of them Ready. */
export function readyPods(labelSelector: string, count: number) {
  return eventually(async () => {
    const found = await list(lab.api, pods, { labelSelector });
    expect(found.map(isServing)).toEqual(Array(count).fill(true));
    return found;
  });
}

export async function untilSettled() {
  await eventually(async () => {
    const states = (await list(lab.api, nodes)).map((node) => [
      isReady(node),
      node.status?.nodeInfo?.bootID,
      node.spec?.taints,
    ]);
    expect(states).toEqual(machines.map((each) => [true, each.bootId(), undefined]));
  });
  await readyPods(CONTROLLERS, 2);
  await readyPods(AGENTS, machines.length);
}

export function leaderPod() {
  return eventually(async () => {
    const lease = await lab.api.get(leases, { namespace: NAMESPACE, name: LEADER_LEASE });
    expect(Date.now() - Date.parse(lease!.spec!.renewTime!)).toBeLessThan(1000);
    const pod = await lab.api.get(pods, { namespace: NAMESPACE, name: lease!.spec!.holderIdentity!.split('_')[0] });
    expect(isServing(pod!)).toBe(true);
    return pod!;
  });
}

/** Follows every change to the matching pods. The function that it gives stops, and tells the fewest that were Ready. */
export async function watchAvailability(labelSelector: string) {
  const { items, resourceVersion } = await listSnapshot(lab.api, pods, { labelSelector });
  const serving = new Set(items.filter(isServing).map(({ metadata }) => metadata.uid));
  const ended = new AbortController();
  const options = { resourceVersion, signal: AbortSignal.any([ended.signal, lab.workspace.signal]) };
  let fewest = serving.size;
  const onEvent = ({ type, object }) => {
    options.resourceVersion = object.metadata.resourceVersion;
    if (type === 'BOOKMARK') return;
    if (type !== 'DELETED' && isServing(object)) serving.add(object.metadata.uid);
    else serving.delete(object.metadata.uid);
    fewest = Math.min(fewest, serving.size);
  };
  const watching = (async () => {
    while (!options.signal.aborted) await lab.api.watch(pods, { labelSelector }, { ...options, onEvent });
  })();
  watching.catch(() => undefined);
  return async () => {
    ended.abort();
    await watching;
    return fewest;
  };
}

export function shellContainer(script: string) {
  return { name: 'main', image: Image.idle, command: ['sh', '-c', `trap exit TERM; ${script}`] };
}

/** A StatefulSet that starts on `node`, and whose pod keeps appending its node's name to a file that all nodes share. */
export async function startWriter(name: string, node: string) {
  const container = {
    ...shellContainer(`while :; do echo $NODE >>/shared/${name}; sleep 0.05; done`),
    env: [{ name: 'NODE', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
    volumeMounts: [{ name: 'shared', mountPath: '/shared' }],
  };
  const others = machines.filter((each) => each.name !== node).map((each) => each.name);
  const spec = { containers: [container], volumes: [{ name: 'shared', hostPath: { path: '/shared' } }] };
  await lab.kubectl(['cordon', ...others]);
  await lab.apply(workloadManifest('StatefulSet', name, { spec }));
  await readyPods(`app=${name}`, 1);
  await lab.kubectl(['uncordon', ...others]);
  const path = lab.workspace.path(`shared/${name}`);
  const lines = () => readFileSync(path, { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1);
  return {
    async untilMoreIsWritten() {
      const count = lines().length;
      await eventually(() => expect(lines().length).toBeGreaterThan(count + 20));
    },
    /** Two writers at once would take turns many times. */
    turns: () => lines().filter((line, index, all) => line !== all[index - 1]),
  };
}

export function fencingSpec(targets: readonly RealNode[], remediationStrategy: string) {
  return {
    agent: 'fence_ipmilan',
    remediationStrategy,
    sharedSecretName: 'bmc',
    sharedparameters: { ...IPMI_OPTIONS, '--ip': CONTROL_PLANE_ADDRESS },
    nodeparameters: { '--ipport': Object.fromEntries(targets.map(({ name, bmcPort }) => [name, String(bmcPort)])) },
  };
}

export function fence(target: RealNode, namespace: string, remediationStrategy: string) {
  const spec = fencingSpec([target], remediationStrategy);
  return lab.api.create(remediations, { metadata: { namespace, name: target.name }, spec });
}

export function untilCondition({ metadata }, type: string) {
  return eventually(async () => {
    const { status } = (await lab.api.get(remediations, metadata))!;
    if (findCondition(status?.conditions, type)?.status !== 'True')
      throw new Error(`not ${type}: ${JSON.stringify(status)}`);
  });
}

/** All that rekindle might change on the Nodes. */
export async function nodeMarks() {
  const found = await list(lab.api, nodes);
  return found.map(({ metadata: { name, labels, annotations, finalizers }, spec }) => {
    return { name, labels, annotations, finalizers, spec };
  });
}
