import { expect, it } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { objectStore } from '../../../test/support/object-store.js';
import { recordedLog } from '../../../test/support/recorded-log.js';
import { nodes } from '../../api/builtin.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { withMarks } from '../../decisions/reboot/marks.js';
import { updateObject } from '../../kube/updates.js';
import { Keeper } from './keeper.js';

const KEY = 'gate.rekindle.dev/ceph';
const metadata = { name: 'a' };
const SUCCEEDED = { end: 'succeeded', message: 'succeeded' };

/** One node. The keeper's watch shows a change only when `show` is called, and each command runs until `end`. */
async function stage() {
  const { api } = objectStore();
  const [clock, stop, runs] = [new ManualClock(), new AbortController(), []];
  const network = { isDown: false, beforePatch: async () => undefined };
  const reach =
    (call) =>
    (...args) =>
      network.isDown ? Promise.reject(new Error('down')) : call(...args);
  const patch = (...args) => network.beforePatch().then(() => api.patch(...args));
  const run = (call) => new Promise((end) => runs.push({ ...call, end }));
  const ports = { api: { get: reach(api.get), patch: reach(patch) }, clock, log: recordedLog(), signal: stop.signal };
  const keeper = new Keeper('ceph', 5, { ...ports, run });
  const stopped = keeper.run();
  for (const resource of [nodes, nodeReboots]) await api.create(resource, { metadata });
  const node = () => api.get(nodes, metadata);
  return {
    ...{ api, runs, network, stop, stopped },
    async ask(round: string, work = { id: round.split('/')[0], reason: 'a new kernel' }) {
      await api.patch(nodeReboots, metadata, { status: { work } });
      const annotations = { [KEY]: { value: 'waiting', round } };
      await updateObject(api, nodes, await node(), (current) => withMarks(current, { annotations }));
    },
    set: (value: string) => api.patch(nodes, metadata, { metadata: { annotations: { [KEY]: value } } }),
    async show() {
      keeper.notice('a', await node());
      await clock.advance(0);
    },
    async answer() {
      await clock.advance(60_000);
      return (await node()).metadata.annotations[KEY];
    },
  };
}

async function running() {
  const all = await stage();
  await all.ask('w1/beforeDrain');
  await all.show();
  return all;
}

it.each([
  { result: SUCCEEDED, want: 'done' },
  { result: { end: 'failed', message: 'exited with 3' }, want: 'failed: the command exited with 3' },
  { result: { end: 'timedOut', message: 'did not end within 1m' }, want: 'failed: the command did not end within 1m' },
  { result: { end: 'unstarted', message: 'was not found' }, want: 'failed: the command was not found' },
])('answers $want', async ({ result, want }) => {
  const { runs, show, answer } = await running();
  await show();
  runs[0].end(result);
  expect(await answer()).toBe(want);
  expect(runs.map(({ env }) => env)).toEqual([
    { REKINDLE_NODE: 'a', REKINDLE_GATE: 'ceph', REKINDLE_WHEN: 'beforeDrain', REKINDLE_REASON: 'a new kernel' },
  ]);
});

it.each(['w1/afterBoot', 'w2/beforeDrain'])('gives no late answer to %s, though its watch is behind', async (round) => {
  const { runs, ask, answer } = await running();
  await ask(round);
  runs[0].end(SUCCEEDED);
  expect(await answer()).toBe('waiting');
});

it('gives none to a question that comes between its read and its write', async () => {
  const { runs, ask, answer, network } = await running();
  network.beforePatch = () => ask('w2/beforeDrain');
  runs[0].end(SUCCEEDED);
  expect(await answer()).toBe('waiting');
});

it('stops a command whose question is gone, and runs the next only when it has ended', async () => {
  const { runs, ask, show, answer } = await running();
  await ask('w1/afterBoot');
  await show();
  expect([await answer(), runs.length, runs[0].signal.aborted]).toEqual(['waiting', 1, true]);
  runs[0].end({ end: 'stopped', message: 'was stopped' });
  expect([await answer(), runs[1].env.REKINDLE_WHEN]).toEqual(['waiting', 'afterBoot']);
  runs[1].end(SUCCEEDED);
  expect(await answer()).toBe('done');
});

it('keeps a result through a lost connection', async () => {
  const { runs, answer, network } = await running();
  network.isDown = true;
  runs[0].end(SUCCEEDED);
  expect(await answer()).toBe('waiting');
  network.isDown = false;
  expect([await answer(), runs.length]).toEqual(['done', 1]);
});

it('runs the command again when a person asks again, even if it never saw its own answer', async () => {
  const { runs, answer, set, show } = await running();
  runs[0].end({ end: 'failed', message: 'exited with 1' });
  await answer();
  await set('waiting');
  await show();
  expect(runs).toHaveLength(2);
});

it("leaves a person's answer alone", async () => {
  const { runs, answer, set } = await running();
  await set('failed: not today');
  runs[0].end(SUCCEEDED);
  expect(await answer()).toBe('failed: not today');
});

it.each([
  { name: 'that no work has asked', work: { id: 'other' } },
  { name: 'before a drain that is already undone', work: { id: 'w1', result: { outcome: 'Aborted' } } },
])('runs nothing for a gate $name', async ({ work }) => {
  const { runs, ask, show, answer } = await stage();
  await ask('w1/beforeDrain', work);
  await show();
  expect([await answer(), runs]).toEqual(['waiting', []]);
});

it('leaves the question to its successor when it is stopped', async () => {
  const { runs, answer, stop, stopped } = await running();
  stop.abort();
  expect(runs[0].signal.aborted).toBe(true);
  runs[0].end({ end: 'stopped', message: 'was stopped' });
  await stopped;
  expect(await answer()).toBe('waiting');
});
