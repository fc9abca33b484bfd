import { expect, it } from '@jest/globals';
import { sketchedRequest } from '../../../test/support/maintenance-requests.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { LockAnnotation } from '../../api/fleetlock.js';
import { MINUTE } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { Locks, MAX_HELD_CALLS } from './locks.js';

/** Every node has a request in this phase. */
function locksIn(phase: string) {
  const clock = new ManualClock();
  const annotations = { [LockAnnotation.askedAt]: toTimestamp(clock.now()) };
  const get = async (_: unknown, { name }) => ({
    ...sketchedRequest(name, { phase, annotations }),
    spec: { nodeName: name.replace('fleetlock-', '') },
  });
  const nodes = { get: (name: string) => ({ metadata: { name } }) };
  const requests = { values: () => [], onChange() {}, onStateChange() {} };
  const locks = new Locks({ api: { get }, clock, nodes, requests }, { waitMs: MINUTE, rebootTimeoutMs: MINUTE });
  const ask = (node: string, hangUp = new AbortController()) =>
    locks.preReboot(node, 'default', hangUp.signal).catch(({ kind, message }) => `${kind}: ${message}`);
  return { clock, locks, ask };
}

it('says what the return from the last update waits for', async () => {
  const { clock, ask } = locksIn('Returning');
  const answer = ask('a');
  await clock.advance(MINUTE);
  expect(await answer).toBe('waiting: The node is still returning from its last request: Returning');
});

it('holds only so many calls, and has room again when a caller hangs up', async () => {
  const { clock, locks, ask } = locksIn('Queued');
  const hangUps = Array.from({ length: MAX_HELD_CALLS }, () => new AbortController());
  const held = hangUps.map((hangUp, index) => ask(`node-${index}`, hangUp));
  const extra = ask('extra');
  await clock.advance(0);
  expect(locks.heldCalls).toBe(MAX_HELD_CALLS);
  expect(await extra).toBe('waiting: Queued');

  hangUps[0].abort();
  await held[0];
  void ask('extra');
  await clock.advance(0);
  expect(locks.heldCalls).toBe(MAX_HELD_CALLS);
  hangUps.forEach((hangUp) => hangUp.abort());
  await clock.advance(MINUTE);
  expect(locks.heldCalls).toBe(0);
});
