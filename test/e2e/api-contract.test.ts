import { describe, expect, it } from '@jest/globals';
import { namespaces, nodes, pods } from '../../src/api/builtin.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { disruptionBudgets } from '../../src/api/workloads.js';
import type { KubeApi } from '../../src/kube/api.js';
import { leases } from '../../src/kube/lease.js';
import { list, listSnapshot } from '../../src/kube/list.js';
import { lastWriteAt } from '../../src/kube/managed-fields.js';
import { collectGarbage } from '../rigs/simulation/api/garbage-collector.js';
import { MemoryApi } from '../rigs/simulation/api/memory-api.js';
import { Process } from '../rigs/simulation/world/process.js';
import { World } from '../rigs/simulation/world/world.js';
import { eventually } from '../../src/lab/wait.js';
import { budgetManifest, podManifest, useLab } from './support/lab.js';

const lab = useLab();

/** The simulation's API, with a virtual clock that keeps moving until the test has ended. */
async function inMemory(test: (api: KubeApi) => Promise<void>) {
  const world = new World(1);
  world.store.create(namespaces, { metadata: { name: 'default' } });
  collectGarbage(world.store, (sweep) => world.loop.after(100, sweep));
  const ticking = setInterval(() => void world.loop.runFor(50), 1);
  await test(new MemoryApi(new Process(world, 'test', 'controller'))).finally(() => clearInterval(ticking));
}

const refused = (call: Promise<unknown>, status: number, reason: string) =>
  expect(call).rejects.toMatchObject({ status, reason });
const STATUS = { subresource: 'status' } as const;
const RUNNING = { status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } };

describe.each([
  ['the real API server', (test: (api: KubeApi) => Promise<void>) => test(lab.api)],
  ['the in-memory API', inMemory],
])('%s', (_name, withApi) => {
  const holds = (title: string, test: (api: KubeApi) => Promise<void>) => it(title, () => withApi(test));

  holds('creates an object once, with its defaults and without a status', async (api) => {
    const draft = { metadata: { name: 'once' }, spec: {}, status: { haltedAt: '2026-01-01T00:00:00Z' } };
    const created = await api.create(rebootPolicies, draft);
    expect(created).toMatchObject({ metadata: { generation: 1 }, spec: { maxFailures: 2, drain: { timeout: '30m' } } });
    expect(created.status).toBeUndefined();
    expect(await api.get(rebootPolicies, draft.metadata)).toEqual(created);
    await refused(api.create(rebootPolicies, draft), 409, 'AlreadyExists');
    await refused(api.create(leases, { metadata: { namespace: 'absent', name: 'x' } }), 404, 'NotFound');
  });

  holds('tells of a missing object', async (api) => {
    expect(await api.get(nodes, { name: 'missing' })).toBeUndefined();
    expect(await api.delete(nodes, { name: 'missing' })).toBe(false);
    await refused(api.patch(nodes, { name: 'missing' }, {}), 404, 'NotFound');
    await refused(api.evict({ namespace: 'default', name: 'missing' }, {}), 404, 'NotFound');
  });

  holds('merges patches, and keeps spec and status apart', async (api) => {
    const { metadata } = await api.create(nodeReboots, {
      metadata: { name: 'merged' },
      spec: { request: { id: '1' } },
    });
    const both = { spec: { hold: true }, status: { phase: 'Idle', waitingFor: [{ reason: 'A', message: '' }] } };
    const first = await api.patch(nodeReboots, metadata, both, STATUS);
    expect([first.spec, first.status, first.metadata.generation]).toEqual([{ request: { id: '1' } }, both.status, 1]);
    const second = await api.patch(nodeReboots, metadata, { spec: { hold: true, request: null }, status: null });
    expect([second.spec, second.status, second.metadata.generation]).toEqual([{ hold: true }, both.status, 2]);
    const status = { phase: null, unknown: 1, waitingFor: [{ reason: 'B', message: '' }] };
    expect((await api.patch(nodeReboots, metadata, { status }, STATUS)).status).toEqual({
      waitingFor: status.waitingFor,
    });
    await refused(api.patch(nodeReboots, metadata, { status: { phase: 'Asleep' } }, STATUS), 422, 'Invalid');
  });

  holds('gives a new version for a change alone, and refuses an old one', async (api) => {
    const { metadata } = await api.create(nodeReboots, { metadata: { name: 'versions' }, spec: { hold: true } });
    const { resourceVersion } = metadata;
    const same = await api.patch(nodeReboots, metadata, { metadata: { resourceVersion }, spec: { hold: true } });
    expect(same.metadata.resourceVersion).toBe(resourceVersion);
    const changed = await api.patch(nodeReboots, metadata, { metadata: { resourceVersion }, spec: { hold: false } });
    expect(Number(changed.metadata.resourceVersion)).toBeGreaterThan(Number(resourceVersion));
    const stale = { metadata: { resourceVersion }, status: { phase: 'Idle' } };
    await refused(api.patch(nodeReboots, metadata, stale), 409, 'Conflict');
    await refused(api.patch(nodeReboots, metadata, stale, STATUS), 409, 'Conflict');
    await refused(api.delete(nodeReboots, metadata, { resourceVersion }), 409, 'Conflict');
  });

  holds('gives an object of the same name another UID', async (api) => {
    const { metadata } = await api.create(nodeReboots, { metadata: { name: 'again' } });
    await api.delete(nodeReboots, metadata, { uid: metadata.uid });
    expect((await api.create(nodeReboots, { metadata: { name: 'again' } })).metadata.uid).not.toBe(metadata.uid);
    await refused(api.delete(nodeReboots, metadata, { uid: metadata.uid }), 409, 'Conflict');
  });

  holds('keeps a deleted object until its finalizers are gone, and allows no new one', async (api) => {
    const draft = { metadata: { namespace: 'default', name: 'held', finalizers: ['example.com/a'] } };
    const { metadata } = await api.create(remediations, { ...draft, spec: { agent: 'fence_x' } });
    await api.delete(remediations, metadata);
    const going = await api.patch(remediations, metadata, { status: { fencing: { phase: 'Finished' } } }, STATUS);
    expect(going.metadata).toMatchObject({ deletionTimestamp: expect.any(String), generation: 2 });
    await refused(api.patch(remediations, metadata, { metadata: { finalizers: ['example.com/b'] } }), 422, 'Invalid');
    await api.patch(remediations, metadata, { metadata: { finalizers: [] } });
    expect(await api.get(remediations, metadata)).toBeUndefined();
  });

  holds("stores none of a Node's empty fields", async (api) => {
    const taints = [{ key: 'a', effect: 'NoSchedule' }];
    const { metadata } = await api.create(nodes, { metadata: { name: 'empty', labels: { a: 'b' } }, spec: { taints } });
    const patch = { metadata: { labels: { a: null } }, spec: { taints: [], unschedulable: false } };
    const node = await api.patch(nodes, metadata, patch);
    expect([node.spec, node.metadata.labels]).toEqual([{}, undefined]);
  });

  holds("stamps the writer of a Lease and of a Node's Ready status by its own clock", async (api) => {
    const renewal = (year: number) => ({ spec: { renewTime: `${year}-01-01T00:00:00.000000Z` } });
    const ready = (status: string) => ({ status: { conditions: [{ type: 'Ready', status }] } });
    const field = ['f:status', 'f:conditions', 'k:{"type":"Ready"}', 'f:status'];
    // The real server never follows an object that was created with no field to manage.
    const node = await api.create(nodes, { metadata: { name: 'stamped', labels: { a: 'a' } }, ...ready('True') });
    const { metadata } = await api.create(leases, {
      metadata: { namespace: 'default', name: 'stamped' },
      ...renewal(2000),
    });
    const createdAt = Date.parse(metadata.creationTimestamp);
    expect(Math.abs(lastWriteAt(metadata)! - createdAt)).toBeLessThanOrEqual(1000);
    let year = 2000;
    const renewedAt = await eventually(async () => {
      const at = lastWriteAt((await api.patch(leases, metadata, renewal(++year))).metadata)!;
      expect(at).toBeGreaterThan(createdAt + 1000);
      return at;
    });
    const labelled = await api.patch(nodes, node.metadata, { metadata: { labels: { a: 'b' } } });
    expect(lastWriteAt(labelled.metadata)).toBeGreaterThanOrEqual(renewedAt);
    const silent = await api.patch(nodes, node.metadata, ready('Unknown'), STATUS);
    expect(lastWriteAt(silent.metadata, field)).toBeGreaterThanOrEqual(renewedAt);
  });

  holds('opens a watch from a version that is yet to come, and says nothing on it', async (api) => {
    const query = { namespace: 'default', fieldSelector: 'metadata.name=future' };
    const { resourceVersion } = await listSnapshot(api, leases, query);
    const stop = new AbortController();
    const seen = { present: [] as string[], future: [] as string[] };
    const watch = (from: number, log: string[]) =>
      api.watch(leases, query, {
        ...{ resourceVersion: String(from), signal: stop.signal, onOpen: () => log.push('open') },
        onEvent: ({ type }) => type === 'BOOKMARK' || log.push(type),
      });
    const watching = [watch(Number(resourceVersion), seen.present), watch(Number(resourceVersion) + 1e6, seen.future)];
    await eventually(() => expect(seen.future).toEqual(['open']));
    const { metadata } = await api.create(leases, { metadata: { namespace: 'default', name: 'future' } });
    await api.delete(leases, metadata);
    await eventually(() => expect(seen.present).toEqual(['open', 'ADDED', 'DELETED']));
    stop.abort();
    await Promise.all(watching);
    expect(seen.future).toEqual(['open']);
  });

  holds('deletes what a deleted Node owned', async (api) => {
    const { name, uid } = (await api.create(nodes, { metadata: { name: 'owner' } })).metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name, uid }];
    await api.create(nodeReboots, { metadata: { name, ownerReferences } });
    await api.delete(nodes, { name });
    await eventually(async () => expect(await api.get(nodeReboots, { name })).toBeUndefined());
  });

  holds('evicts within a disruption budget, and removes a pod at once only without a grace period', async (api) => {
    await api.create(nodes, { metadata: { name: 'host' } });
    const start = async (name: string) => {
      const pod = await api.create(pods, podManifest(name, { node: 'host', labels: { app: 'db' } }));
      return (await api.patch(pods, pod.metadata, RUNNING, STATUS)).metadata;
    };
    const [first, second] = [await start('db-1'), await start('db-2')];
    await api.create(disruptionBudgets, budgetManifest('db', { minAvailable: 1 }) as never);
    await eventually(() => api.evict(first, { uid: first.uid }));
    await expect(api.evict(second, {})).rejects.toMatchObject({
      status: 429,
      causes: [{ reason: 'DisruptionBudget' }],
    });
    expect((await api.get(pods, first))?.metadata).toMatchObject({
      deletionTimestamp: expect.any(String),
      deletionGracePeriodSeconds: 30,
    });
    await api.delete(pods, first, { gracePeriodSeconds: 0 });
    expect((await list(api, pods, { fieldSelector: 'spec.nodeName=host' })).map((pod) => pod.metadata.name)).toEqual([
      'db-2',
    ]);
  });

  holds('watches from a version on, in order, as objects enter and leave a selector', async (api) => {
    const query = { namespace: 'default', labelSelector: 'watched=yes' };
    const label = (watched: string) => ({ metadata: { labels: { watched } } });
    const { metadata } = await api.create(leases, { metadata: { namespace: 'default', name: 'watched' } });
    const { resourceVersion, items } = await listSnapshot(api, leases, query);
    await api.patch(leases, metadata, label('yes'));
    const seen: [string, number][] = [];
    const stop = new AbortController();
    const onEvent = ({ type, object }) =>
      type === 'BOOKMARK' || seen.push([type, Number(object.metadata.resourceVersion)]);
    const watching = api.watch(leases, query, { resourceVersion, signal: stop.signal, onEvent });
    await api.patch(leases, metadata, { spec: { holderIdentity: 'x' } });
    await api.patch(leases, metadata, label('no'));
    await api.patch(leases, metadata, label('yes'));
    await api.delete(leases, metadata);
    await eventually(() =>
      expect(seen.map(([type]) => type)).toEqual(['ADDED', 'MODIFIED', 'DELETED', 'ADDED', 'DELETED']),
    );
    stop.abort();
    await watching;
    expect(items).toEqual([]);
    expect(seen.every(([, version], index) => version > (seen[index - 1]?.[1] ?? Number(resourceVersion)))).toBe(true);
  });
});
