import { expect, it } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { WatchdogFence } from './fence.js';

const witnesses = ['w1', 'w2', 'w3'].map((node) => ({ node, publicKey: node }));
const arming = { permitSeconds: 20, timeoutSeconds: 10, needed: 2, witnesses };

function start(change = () => undefined) {
  const clock = new ManualClock();
  const world = {
    node: { metadata: { uid: 'uid' }, status: { nodeInfo: { bootID: 'boot' } } },
    status: { agent: { bootId: 'boot', watchdog: { bootId: 'boot', state: 'Armed', arming } } },
    ...{ renewal: 'then', refusers: {}, isAway: false, orders: 0 },
  };
  change(world);
  const read = async (value) => (world.isAway ? Promise.reject(new Error('no route')) : structuredClone(value));
  const ofWitness = (publicKey) => ({ agent: { watchdog: { witness: { publicKey, refused: ['a/boot'] } } } });
  const cluster = {
    node: () => read(world.node),
    nodeReboot: (name) => read({ status: name === 'a' ? world.status : ofWitness(world.refusers[name]) }),
    lastRenewal: () => read(world.renewal),
    storeOrder: async (_reboot, order) => {
      world.status.watchdog = { order: structuredClone(order) };
      return ++world.orders > 0;
    },
  };
  const request = { signal: new AbortController().signal, timeoutMs: 60_000, assertLeading: () => undefined };
  const fence = new WatchdogFence({ name: 'a', uid: 'uid', bootId: 'boot' }, request, {
    clock,
    cluster,
    newId: () => 'id',
  });
  const ending = fence.run().then((result) => ({ ...result, at: clock.monotonic() }));
  const at = (ms, action) => clock.after(ms, () => action(world));
  return { world, at, end: () => clock.advance(600_000).then(() => ending) };
}

const refused = (world) => (world.refusers = { w1: 'w1', w3: 'w3' });

it('succeeds a permit, three time-outs and a tenth after the last refusal that it needs', async () => {
  expect(await start(refused).end()).toEqual({ ok: true, lastRenewal: 'then', at: 55_000 });

  const late = start((world) => (world.refusers = { w1: 'w1' }));
  late.at(50_000, refused);
  expect((await late.end()).at).toBeGreaterThanOrEqual(105_000);
});

it('counts no refusal under another key, and names who is missing', async () => {
  const { failure } = await start((world) => (world.refusers = { w1: 'w1', w2: 'new' })).end();
  expect(failure).toEqual({
    cause: 'TimedOut',
    message: expect.stringMatching(/within 1m.*Check the agent on w2, w3/),
  });
});

it.each([
  { name: 'no terms', change: ({ status }) => delete status.agent.watchdog.arming, cause: 'NotArmed' },
  { name: "a past boot's terms", change: ({ status }) => (status.agent.watchdog.bootId = 'old'), cause: 'NotArmed' },
  { name: 'another UID', change: ({ node }) => (node.metadata.uid = 'other'), cause: 'Failed' },
  { name: 'a later boot', change: ({ node }) => (node.status.nodeInfo.bootID = 'next'), cause: 'NodeRunning' },
])('gives no order to a node with $name', async ({ change, cause }) => {
  const { world, end } = start(change);
  expect([await end(), world.orders]).toMatchObject([{ wasWithheld: true, failure: { cause } }, 0]);
});

it.each([
  { name: 'a renewal', change: (world) => (world.renewal = 'now'), cause: 'NodeRunning' },
  { name: "the Node's new boot", change: ({ node }) => (node.status.nodeInfo.bootID = 'next'), cause: 'NodeRunning' },
  { name: "the agent's new boot", change: ({ status }) => (status.agent.bootId = 'next'), cause: 'NodeRunning' },
  {
    name: "the feeder's new boot",
    change: ({ status }) => (status.agent.watchdog.bootId = 'next'),
    cause: 'NodeRunning',
  },
  { name: 'the loss of the order', change: ({ status }) => delete status.watchdog, cause: 'Failed' },
  { name: 'another order', change: ({ status }) => (status.watchdog.order.id = 'other'), cause: 'Failed' },
])('is called off by $name in the last moment', async ({ change, cause }) => {
  const { at, end } = start(refused);
  at(54_999, change);
  expect((await end()).failure?.cause).toBe(cause);
});

it.each([
  { name: 'waits afresh', lastRenewal: 'then', want: { ok: true, at: 55_000 } },
  { name: 'heeds a renewal since', lastRenewal: 'earlier', want: { failure: { cause: 'NodeRunning' } } },
])("adopts a former leader's order, and $name", async ({ lastRenewal, want }) => {
  const { world, end } = start((each) => {
    refused(each);
    each.status.watchdog = { order: { id: 'first', bootId: 'boot', lastRenewal, arming } };
  });
  expect([await end(), world.orders]).toMatchObject([want, 0]);
});

it('gives a kubelet time to show itself after an outage of the API server', async () => {
  const { at, end } = start(refused);
  at(30_000, (world) => (world.isAway = true));
  at(70_000, (world) => (world.isAway = false));
  at(81_000, (world) => (world.renewal = 'now'));
  expect((await end()).failure?.cause).toBe('NodeRunning');
});
