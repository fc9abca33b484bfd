import { expect, it } from '@jest/globals';
import { policyOf } from '../../../test/support/reboot-facts.js';
import { policyInForce, withChecks } from './kept-checks.js';

const prometheus = { url: 'http://prometheus:9090' };
const checks = { gates: { afterBoot: ['ceph'] }, verify: { queries: ['up'] }, blockers: { prometheus } };
const strict = { ...checks, escalation: { fenceTemplate: { name: 'ipmi' } } };
const made = (uid: string, spec: object) => ({ ...policyOf(spec), uid });
const stored = (step: string, spec: object = strict) =>
  JSON.parse(JSON.stringify(withChecks({ policy: 'all', step }, made('first', spec))));

it.each([
  { name: 'is deleted', current: undefined },
  { name: 'is made again with other checks', current: made('second', { gates: { afterBoot: ['other'] } }) },
])('work keeps its checks, but no escalation, when its policy $name', ({ current }) => {
  const work = stored('Ordered');
  const policy = policyInForce(work, current);

  expect(policy).toMatchObject({ spec: checks, faults: [] });
  expect(policy.spec.escalation).toBeUndefined();
  expect(withChecks(work, policy)).toEqual(work);
});

it('follows an edit, and before the order a new policy too', () => {
  const [edited, replaced] = [made('first', {}), made('second', {})];
  expect(policyInForce(stored('Verifying'), edited)).toBe(edited);
  expect(policyInForce(stored('Evicting'), replaced)).toBe(replaced);
});

it('copies no URL that holds a password, and then cannot verify', () => {
  const work = stored('Ordered', { ...strict, blockers: { prometheus: { url: 'http://me:hunter2@prometheus' } } });
  expect(JSON.stringify(work)).not.toContain('hunter2');
  expect(policyInForce(work, undefined).faults).toMatchObject([{ path: 'spec.verify.queries' }]);
});
