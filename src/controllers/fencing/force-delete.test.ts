import { expect, it } from '@jest/globals';
import { ApiError } from '../../kube/api-error.js';
import { sleep } from '../../utils/clock.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { forceDelete } from './force-delete.js';

const podsNamed = (names: string[]) => names.map((name) => ({ metadata: { namespace: 'db', name, uid: name } }));

/** Deletes 200 pods, each of which waits ten seconds for a dead webhook. */
function slowDeletes(rivals = 0) {
  const [clock, stop, asked] = [new ManualClock(), new AbortController(), [] as string[]];
  const api = {
    async delete(_resource, { name }) {
      asked.push(name);
      await sleep(clock, 10_000, new AbortController().signal);
    },
  };
  const doomed = podsNamed(Array.from({ length: 200 }, (_, index) => `pod-${index}`));
  return { clock, stop, asked, errors: forceDelete({ api, clock }, doomed, { signal: stop.signal, rivals }) };
}

it.each([
  { rivals: 0, share: 16 },
  { rivals: 19, share: 3 },
  { rivals: 500, share: 1 },
])('sends $share deletes at once beside $rivals fences, and more when they are slow', async ({ rivals, share }) => {
  const { clock, asked, errors } = slowDeletes(rivals);
  await clock.advance(2999);
  expect(asked).toHaveLength(share);
  await clock.advance(1);
  expect(asked).toHaveLength(128);
  await clock.advance(20_000);
  expect([new Set(asked).size, await errors]).toEqual([200, []]);
});

it('sends none after the fence was stopped', async () => {
  const { clock, stop, asked } = slowDeletes();
  await clock.advance(1000);
  stop.abort();
  await clock.advance(60_000);
  expect(asked).toHaveLength(16);
});

it('reports a refusal, but not a name that has passed to a successor', async () => {
  const codes = { refused: 403, replaced: 409 };
  const api = {
    async delete(_resource, { name }) {
      if (name in codes)
        throw new ApiError(codes[name], { message: 'no', reason: name === 'replaced' ? 'Conflict' : '' });
    },
  };
  const doomed = podsNamed(['refused', 'replaced', 'plain']);
  expect(
    await forceDelete({ api, clock: new ManualClock() }, doomed, { signal: new AbortController().signal, rivals: 0 }),
  ).toEqual([expect.stringContaining('cannot delete pod db/refused')]);
});
