import { describe, expect, it } from '@jest/globals';
import { next, outdatesRound } from './next.js';

const HOUR = 3_600_000;
const at = (ms: number) => new Date(ms).toISOString();
const spec = { agent: 'fence_x', nodeparameters: { '--ip': { a: '1', absent: '2', b: '3' } } };
const template = ({ request = undefined, sample = undefined, generation = 1, status = {}, uid = 'u' } = {}) => ({
  metadata: { uid, generation, annotations: { 'rekindle.dev/check-request': request } },
  spec: { template: { spec }, statusValidationSample: sample },
  status,
});
const on = { result: 'On' };
const last = { finishedAt: at(0), nextAt: at(HOUR), observedGeneration: 1, inputs: 's.n', nodes: { a: on, b: on } };
const settled = {
  ...{ template: template(), spec, last, nodeNames: ['a', 'b'] },
  ...{ nodesDigest: 'n', secretsDigest: 's', intervalMs: HOUR },
};
const wait = (until?: number) => ({ kind: 'wait', until });
const check = (scope: string, nodesToAsk: string[], more = {}) => ({
  kind: 'check',
  round: expect.objectContaining({ scope, nodesToAsk, ...more }),
});
const all = check('all', ['a', 'b']);
const busy = { ...last, retryAt: at(60_000), nodes: { a: on, b: { ...on, fallbacks: { f: { result: 'Busy' } } } } };
const misconfigured = { ...last, nodes: { a: { result: 'Misconfigured' }, b: on } };

it.each([
  { name: 'checks a new template', facts: { last: undefined }, want: all },
  { name: 'waits until the next round', now: HOUR - 1, want: wait(HOUR) },
  { name: 'checks when it is due', now: HOUR, want: all },
  { name: 'follows a shorter interval', facts: { intervalMs: 1000 }, want: wait(1100) },
  { name: 'checks after an edit', facts: { template: template({ generation: 2 }) }, want: all },
  { name: 'checks when a Secret changes', facts: { secretsDigest: 't' }, want: all },
  { name: 'takes unlisted Secrets as unchanged', facts: { secretsDigest: undefined }, want: wait(HOUR) },
  { name: 'keeps the interval without them', facts: { secretsDigest: undefined }, now: HOUR, want: all },
  { name: 'checks once they are listed', facts: { last: { ...last, inputs: '.n' } }, want: all },
  { name: 'does nothing unasked with no interval', facts: { intervalMs: 0, last: undefined }, want: wait() },
  { name: 'answers a request even then', facts: { intervalMs: 0, template: template({ request: 'r' }) }, want: all },
  {
    name: 'answers a request once',
    facts: { template: template({ request: 'r' }), last: { ...last, request: 'r' } },
    want: wait(HOUR),
  },
  {
    name: 'asks only a new node, but resolves all',
    facts: { last: misconfigured, nodeNames: ['a', 'b', 'c'], nodesDigest: 'm' },
    want: check('changes', ['c'], { nodesToResolve: ['a', 'b', 'c'] }),
  },
  {
    name: 'asks a misconfigured node again when another leaves',
    facts: { last: misconfigured, nodeNames: ['a'], nodesDigest: 'm' },
    want: check('changes', ['a']),
  },
  { name: 'waits for a busy device', facts: { last: busy }, now: 59_999, want: wait(60_000) },
  { name: 'then asks that node alone', facts: { last: busy }, now: 60_000, want: check('changes', ['b']) },
  {
    name: 'validates a sample, whose nodes need not exist',
    facts: { intervalMs: 0, template: template({ sample: '50%' }) },
    want: check('sample', ['a', 'absent'], { nodesToValidate: ['a', 'absent'] }),
  },
])('$name', ({ facts = {}, now = 0, want }) => {
  expect(next({ ...settled, ...facts }, now)).toEqual(want);
});

describe('a round in hand', () => {
  const answered = { request: 'r', status: { deviceCheck: { request: 'r' } } };
  it.each([
    { name: 'ends with a deletion', now: undefined, want: true },
    { name: 'ends with a replacement', now: template({ uid: 'v' }), want: true },
    { name: 'ends with an edit', now: template({ generation: 2 }), want: true },
    { name: 'outlasts a new status', now: template({ status: { conditions: [] } }), want: false },
    { name: 'gives way to a request', before: template(answered), now: template({ request: 's' }), want: true },
    { name: 'unless it answers one', before: template({ request: 'r' }), now: template({ request: 's' }), want: false },
  ])('$name', ({ before = template(), now, want }) => {
    expect(outdatesRound(before, now)).toBe(want);
  });
});
