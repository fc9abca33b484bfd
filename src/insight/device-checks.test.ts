import { expect, it } from '@jest/globals';
import { isSound, verdicts } from './device-checks.js';

const node = (name: string, status: string, lastTransitionTime = '2026-01-01T00:00:00Z') => ({
  metadata: { name },
  status: { conditions: [{ type: 'Ready', status, lastTransitionTime }] },
});
const template = (nodes: object) => ({
  metadata: { namespace: 'ns', name: 'ipmi' },
  status: { deviceCheck: { finishedAt: '2026-01-05T00:00:00Z', nodes } },
});

it.each([
  { name: 'a device that is on', report: { result: 'On' }, sound: true },
  { name: 'a refused login', report: { result: 'LoginRefused' }, sound: false },
  { name: 'a broken fallback', report: { result: 'On', fallbacks: { x: { result: 'Unreachable' } } }, sound: false },
  { name: 'off, of a node that is Ready', report: { result: 'Off' }, sound: false },
  { name: 'off, of a node that is down', report: { result: 'Off' }, a: node('a', 'Unknown'), sound: true },
  { name: 'a device that a fence is using', report: { result: 'Busy' }, sound: true },
  {
    name: 'off, of a node that came up since and whose clock is slow',
    report: { result: 'Off', node: { ready: false, since: '2026-01-04T00:00:00Z' } },
    a: node('a', 'True', '2026-01-04T23:00:00Z'),
    sound: true,
  },
  {
    name: 'off, of a node that was Ready throughout and whose clock is fast',
    report: { result: 'Off', node: { ready: true, since: '2026-01-06T00:00:00Z' } },
    a: node('a', 'True', '2026-01-06T00:00:00Z'),
    sound: false,
  },
  {
    name: 'off, of a node that still seemed Ready and has been down since',
    report: { result: 'Off', node: { ready: true, since: '2026-01-01T00:00:00Z' } },
    a: node('a', 'True', '2026-01-06T00:00:00Z'),
    sound: true,
  },
])('judges $name', ({ report, a = node('a', 'True'), sound }) => {
  expect(isSound(verdicts([template({ a: report })], [a]))).toBe(sound);
});

it('blames a selector only if it matches no node', () => {
  const hintWith = (nodeSelector?: object) =>
    verdicts([{ ...template({}), spec: { nodeSelector, template: { spec: {} } } }], [node('a', 'True')]).templates[0]
      .hint;
  expect([{ matchLabels: { pol: 'a' } }, {}, undefined].map(hintWith)).toEqual([
    expect.stringContaining('nodeSelector matches no Node'),
    undefined,
    undefined,
  ]);
});

it('names the nodes that no template covers, and distrusts a template that covers none', () => {
  const result = verdicts([template({ a: { result: 'On' } }), template({})], [node('a', 'True'), node('b', 'True')]);
  expect([result.uncovered, isSound(result)]).toEqual([['b'], false]);
});

it('counts a name that matches no Node as a fault', () => {
  const spec = { template: { spec: { nodeparameters: { '--ip': { 'node-1': 'x', 'nde-2': 'y' } } } } };
  const nodes = [node('node-1', 'True'), node('node-2', 'True')];
  const result = verdicts([{ ...template({ 'node-1': { result: 'On' } }), spec }], nodes);
  expect([result.templates[0].unknownNodes, isSound(result)]).toEqual([[{ name: 'nde-2', nearest: 'node-2' }], false]);
});
