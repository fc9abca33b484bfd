import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { endOf } from '../../insight/request-end.js';
import { UserError } from '../../utils/errors.js';
import { parseCutoff } from '../cutoff.js';
import { cancel, knownBootTime, request } from './requests.js';

const record = (spec = {}, status = {}) => ({ metadata: { name: 'a' }, spec, status });
const asked = { request: { id: 'old' } };
const work = { id: 'w', requestId: 'old', actions: [{ type: 'Reboot' }] };
const ordered = { work, order: { id: 'o' } };
const justClaimed = { ...ordered, agent: { claim: { orderId: 'o' } } };
const claimed = { handledRequest: 'old', work: { ...work, claimed: true } };

describe('a request', () => {
  const wanted = { id: 'new', force: true };
  it.each([
    { name: 'is new on an idle node', spec: {}, status: {}, stored: 'new' },
    { name: 'is new after the last one was handled', spec: asked, status: { handledRequest: 'old' }, stored: 'new' },
    { name: 'keeps the id of an open one', spec: asked, status: {}, stored: 'old' },
    { name: 'keeps the id that an order answers', spec: asked, status: ordered, stored: 'old' },
    { name: 'adds nothing to a claim that the controller has yet to see', spec: asked, status: justClaimed },
    { name: 'adds nothing to a reboot under way', spec: asked, status: claimed },
    { name: 'is new after a failure', spec: asked, status: { ...claimed, failure: {} }, stored: 'new' },
    {
      name: 'is new once the node is back',
      spec: asked,
      status: { ...claimed, work: { ...claimed.work, backAt: 't' } },
      stored: 'new',
    },
  ])('$name', ({ spec, status, stored }) => {
    const edit = request(record(spec, status), wanted);
    expect(edit.object?.spec.request).toEqual(stored && { id: stored, force: true });
    expect(edit.requestId).toBe(stored ?? 'old');
  });
});

describe('a cancellation', () => {
  it.each([
    { name: 'removes an open request', status: {}, result: 'Done', says: 'request cancelled' },
    { name: 'warns of an order that is out', status: ordered, result: 'Done', says: 'may still take it' },
    { name: 'warns that the node is still due', status: { agent: { due: true } }, result: 'Done', says: 'due anyway' },
    { name: 'comes too late after the claim', status: justClaimed, result: 'Failed', says: 'too late' },
    {
      name: 'leaves a finished request alone',
      status: { handledRequest: 'old' },
      result: 'Unchanged',
      says: 'no open',
    },
  ])('$name', ({ status, result, says }) => {
    const edit = cancel(record(asked, status));
    expect(edit).toMatchObject({ result, message: expect.stringContaining(says) });
    expect(edit.object?.spec).toEqual(result === 'Done' ? {} : undefined);
  });
});

describe('waiting', () => {
  const entry = (outcome: string) => ({ id: 'w', requestId: 'old', outcome, message: 'why' });
  it.each([
    { name: 'goes on while the request is open', status: {} },
    { name: 'goes on after an attempt that is tried again', status: { history: [entry('Aborted')] } },
    { name: 'goes on during the reboot', status: claimed },
    { name: 'ends with a success', status: { history: [entry('Aborted'), entry('Succeeded')] }, want: 'rebooted' },
    { name: 'ends with a failure', status: { ...claimed, history: [entry('Failed')] }, want: 'failed: why' },
    {
      name: 'ends with an unlock',
      status: { handledRequest: 'old', history: [entry('Aborted')] },
      want: 'given up: why',
    },
    { name: 'ends with a cancellation', spec: {}, status: {}, want: 'withdrawn' },
  ])('$name', ({ spec = asked, status, want }) => {
    expect(endOf(record(spec, status), 'old')?.message).toEqual(want && expect.stringContaining(want));
  });
});

describe('--booted-before', () => {
  const day = (number: number) => `2026-03-0${number}T00:00:00Z`;
  const NOW = Date.parse(day(9));
  const times = { orderedAt: day(3), backAt: day(4) };
  it.each([
    { name: 'the joining', history: [], want: 1 },
    { name: 'the order, not the return', history: [{ type: 'Reboot', ...times }], want: 3 },
    { name: 'no reboot that never came back', history: [{ type: 'Reboot', orderedAt: day(3) }], want: 1 },
    { name: 'no lesser action', history: [{ type: 'Apply', ...times }], want: 1 },
  ])('trusts $name', ({ history, want }) => {
    const node = { metadata: { creationTimestamp: day(1) } };
    expect(knownBootTime({ node, record: record({}, { history }) })).toBe(Date.parse(day(want)));
  });

  it.each(['2026-03-06', '2026-03-06T01:00:00+01:00', '2026-03-06 00:00Z', '72h', '3d'])('reads %s', (text) => {
    expect(parseCutoff('--booted-before', text, NOW)).toBe(Date.parse(day(6)));
  });

  it.each(['', 'yesterday', '2026-02-30', '2026-03-06T09:00:00', '3w', '2026-03-10'])('refuses "%s"', (text) => {
    expect(() => parseCutoff('--booted-before', text, NOW)).toThrow(UserError);
  });

  it('gives a time or its own error for any text', () => {
    const mutated = fc
      .tuple(fc.nat(20), fc.string())
      .map(([at, text]) => day(6).slice(0, at) + text + day(6).slice(at + 1));
    const holds = (text: string) => {
      try {
        return Number.isFinite(parseCutoff('--booted-before', text, NOW));
      } catch (error) {
        return error instanceof UserError;
      }
    };
    fc.assert(fc.property(fc.oneof(fc.string({ unit: 'binary' }), mutated), holds), {
      seed: 1,
      examples: [['9'.repeat(1e6)]],
    });
  });
});
