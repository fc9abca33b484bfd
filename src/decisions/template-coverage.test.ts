import { expect, it } from '@jest/globals';
import { nodeOf } from '../../test/support/reboot-facts.js';
import { coversAsChecked, selectorFaults } from './template-coverage.js';

const NAMED = { nodeparameters: { '--ip': { a: 'x' } } };
const UNREADABLE = { matchExpressions: [{ key: 'rack', operator: 'In', values: [] }] };

// prettier-ignore
it.each([
  { name: 'that names the node', spec: NAMED, want: true },
  { name: 'that selects it', nodeSelector: { matchLabels: { rack: 'r1' } }, want: true },
  { name: 'that names it and selects others', spec: NAMED, nodeSelector: { matchLabels: { rack: 'r2' } }, want: false },
  { name: 'whose selector cannot be read', spec: NAMED, nodeSelector: UNREADABLE, want: false },
  { name: 'that is not checked yet', want: undefined },
  { name: 'whose check found options for it', deviceCheck: { observedGeneration: 2, nodes: { a: {} } }, want: true },
  { name: 'whose check found none', deviceCheck: { observedGeneration: 2, nodes: {} }, want: false },
  { name: 'that has changed since', deviceCheck: { observedGeneration: 1, nodes: {} }, want: undefined },
])('a template $name: $want', ({ spec = {}, nodeSelector, deviceCheck, want }) => {
  const template = { metadata: { generation: 2 }, spec: { nodeSelector, template: { spec } }, status: { deviceCheck } };
  expect(coversAsChecked(template, nodeOf('a', { labels: { rack: 'r1' } }))).toBe(want);
  expect(selectorFaults(template)).toHaveLength(nodeSelector === UNREADABLE ? 1 : 0);
});
