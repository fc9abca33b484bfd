import { describe, expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, policyOf } from '../../../../test/support/reboot-facts.js';
import { MINUTE } from '../../../utils/duration.js';
import { refusedDrill } from '../drill-refusal.js';
import { missingEffects } from '../effects.js';
import { advance } from './advance.js';
import { drilling } from './drill.js';
import { specForDrill } from './escalation.js';

const fenceTemplate = { name: 'bmc' };
const escalation = { namespace: 'rekindle-system', name: 'a-w', bootId: 'first' };
const WORK = {
  ...{ id: 'w', policy: 'all', bootId: 'first', step: 'Ordered', claimed: true, startedAt: at(0), orderedAt: at(0) },
  ...{ actions: [{ type: 'Drain' }, { type: 'Fence' }], deadline: at(10 * MINUTE), leaseUntil: at(10 * MINUTE) },
};

function fence(fencing: object, status?: string) {
  const ownerReferences = [{ apiVersion: 'rekindle.dev/v1alpha1', kind: 'NodeReboot', name: 'a', uid: 'r' }];
  return {
    metadata: { ...escalation, ownerReferences },
    status: {
      fencing: { phase: 'Finished', bootId: 'first', switched: [{ optionsDigest: 'x' }], ...fencing },
      conditions: status ? [{ type: 'Succeeded', status, message: 'It said so' }] : [],
    },
  };
}

function contextOf({ verdict = undefined, created = true, after = 0, ...more }) {
  const drill = { fenceTemplate, verdict: verdict && { at: at(0), ...verdict } };
  const work = { ...WORK, drill, escalation: { ...escalation, created } };
  return { facts: factsOf({ status: { work }, ...more }), work, policy: policyOf(), now: NOON + after };
}

it('does not call a node not Ready that only waits for its remediation to go', () => {
  const given = { verdict: {}, node: nodeOf('a', { bootId: 'second' }), remediations: [fence({}, 'True')] };
  expect(drilling(contextOf(given)).waitingFor).toEqual([
    { reason: 'Boot', message: 'The node has booted but still has a FenceAgentsRemediation' },
  ]);
});

const failure = (words: string) => expect.stringContaining(words);
const ANOTHER_REASON = { failure: failure('another reason'), mayReboot: true };
const PENDING = fence({ phase: 'Pending', switched: undefined });

// prettier-ignore
it.each([
  { name: 'a fence that succeeded', given: { remediations: [fence({}, 'True')] }, want: { optionsDigest: 'x' } },
  { name: 'one that is still switching on', given: { remediations: [fence({ phase: 'PoweringOn' }, 'True')] }, want: undefined },
  { name: 'one that failed after its off', given: { remediations: [fence({}, 'False')] }, want: { failure: 'It said so', mayReboot: true } },
  { name: 'one that switched nothing', given: { remediations: [fence({ switched: undefined }, 'False')] }, want: { failure: 'It said so', mayReboot: false } },
  { name: "a person's word", given: { remediations: [fence({ proof: 'Person' }, 'True')] }, want: ANOTHER_REASON },
  { name: 'a fence of a later boot', given: { remediations: [fence({ bootId: 'second' }, 'True')] }, want: ANOTHER_REASON },
  { name: 'a new boot with no fence', given: { created: false, node: nodeOf('a', { bootId: 'second' }), after: MINUTE }, want: { failure: failure('could not start') } },
  { name: 'a fence that is not made yet', given: { created: false, after: MINUTE - 1 }, want: undefined },
  { name: 'one that was deleted', given: {}, want: { failure: failure('was deleted'), mayReboot: true } },
  { name: 'one that a brake holds', given: { remediations: [PENDING], after: 10 * MINUTE - 1 }, want: undefined },
  { name: 'one that it has held for too long', given: { remediations: [PENDING], after: 10 * MINUTE }, want: { failure: failure('did not start'), mayReboot: true } },
])('the verdict on $name', ({ given, want }) => {
  expect(drilling(contextOf(given)).work?.drill.verdict).toEqual(want && { ...want, at: expect.any(String) });
});

describe('after the verdict', () => {
  const [passed, failed] = [{ optionsDigest: 'x' }, { failure: 'It lived on', mayReboot: true }];
  const [back, down] = [nodeOf('a', { bootId: 'second' }), nodeOf('a', { ready: 'Unknown' })];

  // prettier-ignore
  it.each([
    { name: 'a fence and a new boot pass', given: { verdict: passed, node: back }, want: ['Rebooted', 'x'] },
    { name: 'a fence with no new boot proves nothing yet', given: { verdict: passed }, want: [undefined, undefined] },
    { name: 'a new boot does not make up for a failed fence', given: { verdict: failed, node: back }, want: ['DrillFailed', undefined] },
    { name: 'the slot is kept while Ready may be stale', given: { verdict: failed, after: MINUTE - 1 }, want: [undefined, undefined] },
    { name: 'and freed if the node stays up', given: { verdict: failed, after: MINUTE }, want: ['DrillFailed', undefined] },
    { name: 'but not if it is down', given: { verdict: failed, after: MINUTE, node: down }, want: [undefined, undefined] },
    { name: 'it is freed at once if nothing was switched', given: { verdict: { failure: 'Refused' } }, want: ['DrillFailed', undefined] },
  ])('$name', ({ given, want }) => {
    const { work, drilledOptions } = drilling(contextOf(given));
    expect([work?.result?.reason, drilledOptions]).toEqual(want);
  });
});

// prettier-ignore
it.each([
  { name: 'is made under our Lease', given: {}, want: true },
  { name: 'waits for the Lease', given: { ourLeaseUntil: undefined }, want: false },
  { name: 'is not made twice', given: { created: true }, want: false },
  { name: 'is not made late', given: { after: MINUTE }, want: false },
  { name: 'is not made for a node that is down', given: { node: nodeOf('a', { ready: 'Unknown' }) }, want: false },
  { name: 'nor for one on hold', given: { spec: { hold: true } }, want: false },
  { name: "nor beside somebody else's", given: { remediations: [{ metadata: { name: 'theirs' } }] }, want: false },
])('the remediation $name', ({ given, want }) => {
  const { facts, now } = contextOf({ created: false, ourLeaseUntil: NOON + 10 * MINUTE, ...given });
  expect(missingEffects(facts, now).some(({ kind }) => kind === 'createEscalation')).toBe(want);
});

it('says that it was cancelled, on a node that is due as well', () => {
  const work = { ...WORK, step: 'Evicting', claimed: undefined, orderedAt: undefined };
  const facts = factsOf({ status: { work, agent: { bootId: 'first', due: true } } });
  const { result } = advance({ facts, work, policy: policyOf(), now: NOON }).work;
  expect(result).toMatchObject({ reason: 'PlanChanged', message: 'The drill was cancelled' });
});

it('tries the main device alone', () => {
  expect(specForDrill({ agent: 'fence_x', fallbacks: [{}], requireIdentity: true })).toEqual({ agent: 'fence_x' });
});

describe('before the drain', () => {
  const template = ({ spec = {}, nodeSelector = undefined, checked = 1, identity = 'Unverified' }) => ({
    metadata: { namespace: 'rekindle-system', name: 'bmc', generation: 1 },
    spec: { nodeSelector, template: { spec } },
    status: { deviceCheck: { observedGeneration: checked, nodes: { a: { identity } } } },
  });

  // prettier-ignore
  it.each([
    { name: 'a sound drill goes on', given: { templates: [template({})] }, want: undefined },
    { name: 'so does one whose templates are not listed yet', given: {}, want: undefined },
    { name: 'a missing template ends it', given: { templates: [] }, want: 'There is no template' },
    { name: 'a selector that leaves the node out', given: { templates: [template({ nodeSelector: { matchLabels: { x: 'y' } } })] }, want: 'does not cover' },
    { name: 'an action that leaves the machine off', given: { templates: [template({ spec: { nodeparameters: { action: { a: 'off' } } } })] }, want: '--action: off' },
    { name: 'a watchdog', given: { templates: [template({ spec: { agent: 'fence_rekindle_watchdog' } })] }, want: 'cannot be drilled' },
    { name: 'but not one that is only a fallback', given: { templates: [template({ spec: { fallbacks: [{ devices: [{ agent: 'fence_rekindle_watchdog' }] }] } })] }, want: undefined },
    { name: 'the wrong machine', given: { templates: [template({ identity: 'WrongMachine' })] }, want: 'wrong machine' },
    { name: 'but not by a check of other options', given: { templates: [template({ identity: 'WrongMachine', checked: 0 })] }, want: undefined },
    { name: 'no right to drain', given: { templates: [template({})], cannotDrain: true }, want: 'allowDrain' },
  ])('$name', ({ given, want }) => {
    const change = refusedDrill(factsOf({ spec: { drill: { id: 'd', fenceTemplate } }, ...given }), NOON);
    expect([change?.handledDrill, change?.history[0].message]).toEqual([want && 'd', want && failure(want)]);
  });
});
