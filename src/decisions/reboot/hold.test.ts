import { expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON } from '../../../test/support/reboot-facts.js';
import { missingEffects } from './effects.js';
import { holdMessage } from './hold.js';
import { statusChangesAt } from './wake.js';

const OVER = { hold: true, holdUntil: at(0) };

it.each([
  { name: 'keeps a hold with no end', spec: { hold: true }, ends: false },
  { name: 'keeps one up to its end', spec: { hold: true, holdUntil: at(1) }, ends: false },
  { name: 'ends one at its end', spec: OVER, ends: true },
  { name: 'keeps it while the node is down', spec: OVER, node: nodeOf('a', { ready: 'Unknown' }), ends: false },
  { name: 'keeps one whose end cannot be read', spec: { hold: true, holdUntil: 'soon' }, ends: false },
  { name: 'changes nothing in a dry run', spec: OVER, dryRun: true, ends: false },
  { name: 'removes an end that was left behind', spec: { holdUntil: at(1) }, ends: true },
  { name: 'leaves a node with no hold alone', spec: { hold: false }, ends: false },
])('$name', ({ ends, ...facts }) => {
  expect(missingEffects(factsOf(facts), NOON).map(({ kind }) => kind)).toEqual(ends ? ['endHold'] : []);
});

it('wakes an idle node for the end of its hold', () => {
  expect(statusChangesAt(factsOf({ spec: { hold: true, holdUntil: at(5000) } }), NOON)).toBe(NOON + 5000);
});

it.each([
  { spec: {}, want: 'spec.hold' },
  { spec: { holdReason: 'new\u001bdisk' }, want: 'new disk' },
  { spec: { holdReason: 'disk', holdUntil: at(0) }, want: 'until 2026-06-01 12:00 UTC: disk' },
])('describes a hold as $want', ({ spec, want }) => {
  expect(holdMessage({ hold: true, ...spec })).toBe(`The node is on hold (${want})`);
});
