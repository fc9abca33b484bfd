import { expect, it, jest } from '@jest/globals';
import { recordedLog } from '../../test/support/recorded-log.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { EventRecorder } from './events.js';

const nodes = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };
const node = (name = 'a', uid = 'u') => ({ metadata: { name, uid } });
const draft = { type: 'Warning', reason: 'Fenced', message: 'It is off' } as const;

function setUp(send: () => Promise<unknown> = async () => ({})) {
  const [clock, log, create] = [new ManualClock(), recordedLog(), jest.fn(send)];
  const recorder = new EventRecorder({ api: { create }, clock, log });
  const sent = async () => (await recorder.flush(), create.mock.calls.map(([, event]) => event));
  return { recorder, clock, log, create, sent };
}

it('logs an event and sends it', async () => {
  const { recorder, log, sent } = setUp();
  recorder.record(nodes, node(), draft);
  expect(log.lines).toEqual([{ level: 'warn', kind: 'Node', name: 'a', reason: 'Fenced', message: 'It is off' }]);
  expect(await sent()).toMatchObject([
    {
      ...draft,
      metadata: { namespace: 'default', generateName: 'a-' },
      involvedObject: { apiVersion: 'v1', kind: 'Node', name: 'a', uid: 'u' },
      source: { component: 'rekindle' },
      lastTimestamp: '2026-01-05T00:00:00Z',
    },
  ]);
});

it('cuts a long name and a long message to what the server takes', async () => {
  const { recorder, sent } = setUp();
  recorder.record(nodes, node(`${'a'.repeat(49)}.example.com`), { ...draft, message: 'x'.repeat(5000) });
  const [{ metadata, message }] = await sent();
  expect([metadata.generateName, message.length]).toEqual([`${'a'.repeat(49)}-`, 1024]);
});

it('sends a repeat once a minute, but another message or a new object at once', async () => {
  const { recorder, clock, sent } = setUp();
  recorder.record(nodes, node(), draft);
  await clock.advance(59_999);
  recorder.record(nodes, node(), draft);
  expect(await sent()).toHaveLength(1);
  recorder.record(nodes, node('a', 'new'), draft);
  recorder.record(nodes, node(), { ...draft, message: 'It is on' });
  await clock.advance(1);
  recorder.record(nodes, node(), draft);
  expect(await sent()).toHaveLength(4);
});

it('only logs a refusal', async () => {
  const { recorder, log } = setUp(() => Promise.reject(new Error('forbidden')));
  recorder.record(nodes, node(), draft);
  await recorder.flush();
  expect(log.lines[1]).toMatchObject({ message: 'cannot record an event', error: 'forbidden' });
});

it('holds a bounded backlog while the server hangs, and still logs every event', async () => {
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  const { recorder, clock, log, create, sent } = setUp(() => answered);
  for (let i = 0; i < 2100; i++) recorder.record(nodes, node(`n${i}`), draft);
  await clock.advance(0);
  expect(create).toHaveBeenCalledTimes(1);
  answer();
  expect([(await sent()).length, log.lines.length]).toEqual([2000, 2100]);
});
