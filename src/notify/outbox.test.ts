import { expect, it } from '@jest/globals';
import { ManualClock } from '../../test/support/manual-clock.js';
import { type HttpRequest, post } from '../api/receivers/request.js';
import { DAY, HOUR, SECOND } from '../utils/duration.js';
import type { Failure } from './attempt.js';
import { MAX_WAITING, Outbox } from './outbox.js';

const BUSY: Failure = { problem: 'busy', retry: true };
const REFUSED: Failure = { problem: 'refused', retry: false };

/** `answer` is given the chat and the number of the request. */
function setUp(answer: (chat: string, count: number) => Failure | undefined, chats = ['chat']) {
  const clock = new ManualClock();
  const stop = new AbortController();
  const sent: string[] = [];
  const reports: string[] = [];
  const world = { missing: undefined as Failure | undefined };
  const outbox = new Outbox({
    clock,
    signal: stop.signal,
    destination: async () =>
      world.missing ?? { compose: ({ headline }) => chats.map((chat) => post(chat, '', headline)) },
    async send(request) {
      const { url, body } = request as HttpRequest;
      return answer(url, sent.push(`${clock.monotonic() / SECOND}s ${body}${chats.length > 1 ? ` ${url}` : ''}`));
    },
  });
  const add = (headline, event = 'drain') =>
    outbox.add({
      message: { event, headline, policy: 'pool', time: '' } as never,
      report: (progress) => reports.push([headline, ...Object.values(progress)].join(' ')),
    });
  return { clock, stop, sent, reports, world, outbox, add };
}

it('keeps the order across a retry', async () => {
  const { clock, sent, reports, add } = setUp((_chat, count) => (count === 1 ? BUSY : undefined));
  add('a');
  add('b');
  await clock.advance(DAY);
  expect(sent).toEqual(['0s a', '5s a', '5s b']);
  expect(reports).toEqual(['a delayed busy', 'a sent', 'b sent']);
});

it('gives up after six attempts with growing pauses', async () => {
  const { clock, sent, reports, add } = setUp(() => BUSY);
  add('a');
  await clock.advance(DAY);
  expect(sent).toEqual(['0s a', '5s a', '15s a', '35s a', '75s a', '155s a']);
  expect(reports).toEqual(['a delayed busy', 'a failed busy']);
});

it('does not repeat what was refused', async () => {
  const { clock, sent, reports, add } = setUp(() => REFUSED);
  add('a');
  await clock.advance(DAY);
  expect([sent, reports]).toEqual([['0s a'], ['a failed refused']]);
});

it('honours Retry-After, also for the message after one that was given up', async () => {
  const { clock, sent, add } = setUp((_chat, count) =>
    count <= 6 ? { ...BUSY, retryAfterMs: 100 * SECOND } : undefined,
  );
  add('a');
  add('b');
  await clock.advance(DAY);
  expect(sent).toEqual(['0s a', '100s a', '200s a', '300s a', '400s a', '500s a', '600s b']);
});

it('is silenced for an hour at most', async () => {
  const { clock, sent, reports, add } = setUp((_chat, count) =>
    count === 1 ? { ...BUSY, retryAfterMs: DAY } : undefined,
  );
  add('a');
  await clock.advance(HOUR / 2);
  add('b');
  await clock.advance(DAY);
  expect(sent).toEqual(['0s a', '3600s b']);
  expect(reports).toEqual(['a delayed busy', 'a failed the receiver could not take it within 1h', 'b sent']);
});

it('tells each chat once, whatever the others do', async () => {
  const answer = (chat, count) => (chat === 'x' ? REFUSED : chat === 'y' && count === 2 ? BUSY : undefined);
  const { clock, sent, reports, add } = setUp(answer, ['x', 'y', 'z']);
  add('a');
  await clock.advance(DAY);
  expect(sent).toEqual(['0s a x', '0s a y', '0s a z', '5s a y']);
  expect(reports).toEqual(['a delayed busy', 'a failed refused']);
});

it('sends once a late Secret is there', async () => {
  const { clock, sent, world, add } = setUp(() => undefined);
  world.missing = { problem: 'no Secret', retry: true };
  add('a');
  await clock.advance(10 * SECOND);
  world.missing = undefined;
  await clock.advance(DAY);
  expect(sent).toEqual(['15s a']);
});

it('drops routine news first when too much is waiting', () => {
  const { reports, add } = setUp(() => BUSY);
  add('in hand');
  add('bad news', 'leftOff');
  for (let index = 0; index < MAX_WAITING; index++) add(`routine ${index}`);
  expect(reports).toEqual(['routine 0 failed more than 500 messages are waiting']);
});

it('sends nothing more once it is stopped, and says what was lost', async () => {
  const { clock, stop, sent, reports, outbox, add } = setUp(() => BUSY);
  add('a');
  add('b');
  await clock.advance(SECOND);
  stop.abort();
  await outbox.idle();
  expect(sent).toEqual(['0s a']);
  expect(reports.slice(1)).toEqual(['a failed this replica stopped leading', 'b failed this replica stopped leading']);
});

it('survives a sender that throws, and does not repeat its words', async () => {
  const { reports, outbox, add } = setUp((_chat, count) => {
    if (count === 1) throw new Error('https://example.com/s3cret');
    return undefined;
  });
  add('a');
  add('b');
  await outbox.idle();
  expect(reports).toEqual(['a failed the request could not be made', 'b sent']);
});
