import type { Facts } from '../../src/decisions/health/facts.js';
import { compileHealthPolicy } from '../../src/decisions/health/policy.js';
import { memberOf, nextStorms, scopesOf } from '../../src/decisions/health/storm.js';
import { next } from '../../src/decisions/health/next.js';
import { nodeOf, NOON } from './reboot-facts.js';

export const TEMPLATE = { namespace: 'ns', name: 'bmcs' };

export function healthPolicyOf(spec: object = {}) {
  const full = { fenceTemplates: [{ name: 'bmcs' }], silence: { after: '15s' }, ...spec };
  return compileHealthPolicy({ metadata: { name: 'all' }, spec: full });
}

export const beat = (seconds: number, more = {}) => ({
  ...{ renewTime: 'last', durationMs: 40_000, silentMs: seconds * 1000, hasOpenPort: true },
  ...more,
});

/** Another node of the policy, which last renewed this many seconds ago. */
export const peer = (name: string, seconds: number, more = {}) => ({
  ...{ name, policy: 'all', heartbeat: beat(seconds), state: seconds >= 12.5 ? 'Unhealthy' : 'Healthy' },
  ...more,
});

export const healthyPeers = (count: number) => Array.from({ length: count }, (_, index) => peer(`p${index}`, 1));

/** Node `a`, silent for a minute, among nine healthy ones. */
function healthFactsOf({ others = healthyPeers(9), storms = [], ...more } = {}): Facts {
  const facts = {
    ...{ node: nodeOf('a'), spec: {}, status: {}, deleted: false, remediations: [], conditions: [] },
    ...{ policy: healthPolicyOf(), heartbeat: beat(60), coverage: { template: TEMPLATE, inputs: 'v1' }, findings: {} },
    ...{ now: NOON, monotonic: 0, watchedMs: 3_600_000, isLive: false, dryRun: false, freshId: 'id' },
    ...more,
  };
  const scopes = facts.policy ? scopesOf(facts.policy, [memberOf(facts, facts.now), ...others]) : [];
  const current = facts.policy ? nextStorms(facts.policy, { scopes, storms }, { ...facts, isSettled: true }) : [];
  return { ...facts, health: facts.status.health ?? {}, survey: { scopes, storms: current } };
}

/** Stores what `next` asks for, and gives the status with the first decision that is no store. */
export function settle(given = {}) {
  let { health } = given.status ?? {};
  for (let round = 0; round < 10; round++) {
    const decision = next(healthFactsOf({ freshId: `id${round}`, ...given, status: { ...given.status, health } }));
    if (decision.kind !== 'store') return { health, effect: decision.effect, reason: health?.waitingFor?.reason };
    ({ health } = decision);
  }
  throw new Error('it does not come to rest');
}
