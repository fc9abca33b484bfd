import { getEventListeners } from 'node:events';
import { expect, it } from '@jest/globals';
import { childController, untilAborted } from './abort.js';

it('aborts a child with either parent, and passes the reason on', async () => {
  const [first, second] = [new AbortController(), new AbortController()];
  const { signal } = childController(first.signal, undefined, second.signal);
  const waiting = untilAborted(signal);
  second.abort('why');
  await Promise.all([waiting, untilAborted(signal)]);
  expect([signal.reason, childController(first.signal, second.signal).signal.reason]).toEqual(['why', 'why']);
  expect(getEventListeners(first.signal, 'abort')).toEqual([]);
});

it('leaves nothing on a long-lived parent', () => {
  const { signal } = new AbortController();
  for (let i = 0; i < 20; i++) childController(signal).abort();
  expect([signal.aborted, getEventListeners(signal, 'abort')]).toEqual([false, []]);
});
