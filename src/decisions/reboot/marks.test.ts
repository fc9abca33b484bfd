import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { nodeOf } from '../../../test/support/reboot-facts.js';
import { NO_MARKS, withMarks } from './marks.js';

const LEDGER = 'rekindle.dev/marks';
const key = fc.constantFrom('a', 'b', 'constructor');
const value = fc.constantFrom('', 'x', 'y');
const stored = (node) => JSON.parse(JSON.stringify(node));
const visible = ({ metadata: { labels, annotations }, spec }) => ({
  labels: { ...labels },
  annotations: { ...annotations },
  taints: spec.taints ?? [],
  cordon: spec.unschedulable ?? false,
});

it('leaves any Node as it was after any series of marks, and repeating a step changes nothing', () => {
  const taint = fc.record({ key, effect: fc.constantFrom('PreferNoSchedule', 'NoSchedule') });
  const spec = fc.record({ unschedulable: fc.boolean(), taints: fc.array(taint, { maxLength: 2 }) });
  const nodes = fc.record({ labels: fc.dictionary(key, value), annotations: fc.dictionary(key, value), spec });
  const each = fc.dictionary(key, fc.record({ value, ifAbsent: fc.boolean() }));
  const marks = fc.record({ cordon: fc.boolean(), taint: key, labels: each, annotations: each }, { requiredKeys: [] });
  const holds = (parts, series) => {
    const before = stored(nodeOf('a', parts));
    const marked = series.reduce((node, wanted) => {
      const next = stored(withMarks(node, wanted));
      expect(visible(withMarks(next, wanted))).toEqual(visible(next));
      return next;
    }, before);
    expect(visible(withMarks(marked, NO_MARKS))).toEqual(visible(before));
  };
  fc.assert(fc.property(nodes, fc.array(marks, { maxLength: 4 }), holds), { seed: 1, numRuns: 1000 });
});

it('leaves a value that somebody has changed since, but removes a gate whatever it says', () => {
  const annotations = { note: { value: 'ours' }, gate: { value: 'waiting', round: '1' } };
  const node = stored(withMarks(nodeOf('a'), { annotations }));
  Object.assign(node.metadata.annotations, { note: 'theirs', gate: 'done' });

  expect(withMarks(node, NO_MARKS).metadata.annotations).toEqual({ note: 'theirs' });
});

it("does not take an earlier round's done for this one's", () => {
  const node = nodeOf('a', { annotations: { gate: 'done' } });
  const marked = withMarks(node, { annotations: { gate: { value: 'waiting', round: '2' } } });
  expect(marked.metadata.annotations?.gate).toBe('waiting');
});

it.each([
  { name: 'damaged', ledger: '{"version":1,"cordon":tr', isKept: true },
  { name: 'of an unknown version', ledger: '{"version":2,"cordon":true}', isKept: true },
  {
    name: 'about a reserved label',
    ledger: '{"version":1,"labels":{"node-restriction.kubernetes.io/a":{"value":"x"}}}',
  },
])('removes nothing on the word of a record that is $name', ({ ledger, isKept }) => {
  const labels = { 'node-restriction.kubernetes.io/a': 'x' };
  const node = nodeOf('a', { labels, annotations: { [LEDGER]: ledger }, spec: { unschedulable: true } });
  const annotations = isKept ? { [LEDGER]: ledger } : {};
  expect(visible(withMarks(node, NO_MARKS))).toEqual({ labels, annotations, taints: [], cordon: true });
});
