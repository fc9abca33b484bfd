import { describe, expect, it } from '@jest/globals';
import { device, fencingFacts } from '../../../test/support/fencing-facts.js';
import { beat, healthPolicyOf, settle, TEMPLATE } from '../../../test/support/health-facts.js';
import { at, nodeOf, NOON } from '../../../test/support/reboot-facts.js';
import { HOUR, MINUTE } from '../../utils/duration.js';
import { after } from '../fencing/after.js';
import { next } from '../fencing/next.js';

const FENCE = {
  id: 'f',
  namespace: 'ns',
  name: 'a-f',
  bootId: 'first',
  renewTime: 'last',
  inputs: 'v1',
  leaseUntil: at(HOUR),
  created: true,
};
const SILENCE = { since: at(-MINUTE), renewTime: 'last' };
const RENEWING = { heartbeat: beat(1, { renewTime: 'new' }) };
const BOOTED = { node: nodeOf('a', { bootId: 'second' }) };

function ours(fencing: object, failure?: string) {
  const conditions = failure && [{ type: 'Succeeded', status: 'False', reason: failure, message: 'No.' }];
  const metadata = { namespace: 'ns', name: 'a-f', uid: 'u', labels: { 'rekindle.dev/health-fence': 'true' } };
  return { remediations: [{ metadata, status: { conditions, fencing: { bootId: 'first', ...fencing } } }] };
}
const SUCCEEDED = ours({ phase: 'Finished', startedAt: at(0), fencedAt: at(0), finishedAt: at(0) });
const REFUSED = ours({ phase: 'PoweringOn', finishedAt: at(0), switched: [{ power: 'Unknown' }] }, 'FenceAgentFailed');
function withheld(earlier?: object[]) {
  const recent = { session: { purpose: 'fence', devices: [device()] } };
  const { effect, intent } = next(fencingFacts({ state: { phase: 'PoweringOff', switched: earlier }, recent }));
  const sent = { ok: false, wasWithheld: true, failure: { cause: 'Failed' } };
  const value = [{ path: '', sent, identity: { outcome: 'WrongMachine' } }];
  const { state } = after(fencingFacts({ state: intent, recent }), effect, { value });
  return ours(state, state.failure.reason);
}
const follow = (facts = {}, health = {}) =>
  settle({ status: { health: { silence: SILENCE, fence: FENCE, ...health } }, ...facts });

describe('our remediation', () => {
  it.each([
    { name: 'stays while it waits', ...ours({ phase: 'Pending' }), want: 'Fencing' },
    { name: 'goes if the node renews first', ...ours({ phase: 'Pending' }), ...RENEWING, want: 'deleteFence' },
    {
      name: 'goes if the node is put on hold first',
      ...ours({ phase: 'Pending' }),
      spec: { hold: true },
      want: 'deleteFence',
    },
    {
      name: 'goes if the node renews between attempts',
      ...ours({ phase: 'PoweringOff' }),
      ...RENEWING,
      want: 'deleteFence',
    },
    {
      name: 'is not cut short in an attempt',
      ...ours({ phase: 'PoweringOff', attempt: {} }),
      ...RENEWING,
      want: 'Fencing',
    },
    ...Object.entries({
      'a pause': { policy: healthPolicyOf({ paused: true }) },
      'a hold': { spec: { hold: true } },
      'a dry run': { dryRun: true },
    }).map(([why, facts]) => ({
      name: `goes between attempts for ${why}`,
      ...ours({ phase: 'PoweringOff' }),
      ...facts,
      want: 'deleteFence',
    })),
    { name: 'stays for an old Ready=True', ...SUCCEEDED, want: 'Boot' },
    { name: 'stays for a renewal in the fenced boot', ...SUCCEEDED, ...RENEWING, want: 'Boot' },
    { name: 'stays for a new boot with no renewal', ...SUCCEEDED, ...BOOTED, want: 'Boot' },
    {
      name: 'stays until the node is Ready',
      ...SUCCEEDED,
      ...RENEWING,
      node: nodeOf('a', { bootId: 'second', ready: 'False' }),
      want: 'Boot',
    },
    { name: 'goes when the node is back', ...SUCCEEDED, ...RENEWING, ...BOOTED, want: 'deleteFence' },
    {
      name: 'is not repeated if it reached another machine',
      ...ours({ phase: 'Finished' }, 'NodeStillRunning'),
      want: 'FenceFailed',
    },
    {
      name: 'is not repeated after its own reboot failed',
      ...ours({ phase: 'Finished', method: 'Unconfirmed', switched: [{}] }, 'FenceAgentFailed'),
      want: 'FenceFailed',
    },
    {
      name: 'is not repeated if an off may have landed before one was withheld',
      ...withheld([{ path: '', power: 'Unknown', restore: 'Owed' }]),
      want: 'FenceFailed',
    },
    { name: 'is not repeated if somebody deleted it', want: 'Boot' },
  ])('$name', ({ name, want, ...facts }) => {
    const { effect, reason } = follow(facts);
    expect([name, effect?.kind ?? reason]).toEqual([name, want]);
  });

  it.each([
    { name: 'goes if no reset is to come', order: undefined, want: 'deleteFence' },
    { name: 'stays until its watchdog has reset it', order: { bootId: 'first' }, want: 'FenceFailed' },
    { name: 'goes after that reset', order: { bootId: 'first' }, ...BOOTED, want: 'deleteFence' },
  ])('that found the node running $name', ({ order, node = nodeOf('a'), want }) => {
    const status = { health: { silence: SILENCE, fence: FENCE }, watchdog: { order } };
    const { effect, reason } = settle({
      ...ours({ phase: 'Finished' }, 'NodeStillRunning'),
      ...RENEWING,
      node,
      status,
    });
    expect(effect?.kind ?? reason).toBe(want);
  });

  it('is the only one for a node that stays dead, until its release', () => {
    const later = { ...SUCCEEDED, now: NOON + 2 * HOUR, status: { health: follow(SUCCEEDED).health } };
    expect(settle(later)).toMatchObject({
      reason: 'StillDown',
      health: { fence: { name: 'a-f', leaseUntil: at(2.5 * HOUR) } },
    });
    expect(settle({ ...later, remediations: [], spec: { release: 'x' } }).reason).toBe('NodeLease');
  });

  it('is taken up again if the NodeReboot was lost', () => {
    expect(settle(SUCCEEDED)).toMatchObject({ effect: undefined, health: { fence: { name: 'a-f', cycled: true } } });
  });

  it.each([
    {
      name: 'is deleted only as it was seen',
      ...ours({ phase: 'Pending' }),
      want: { kind: 'deleteFence', ifUnchanged: true },
    },
    { name: 'counts if it has begun all the same', ...SUCCEEDED, cycled: true },
  ])('that is called off $name', ({ want, cycled, ...facts }) => {
    const calledOff = follow({ ...ours({ phase: 'Pending' }), spec: { hold: true } }).health;
    const { effect, health } = settle({ status: { health: calledOff }, spec: { hold: true }, ...facts });
    expect({ effect, cycled: health.fence?.cycled }).toMatchObject({ effect: want, cycled });
  });

  describe('whose request is still under way when its intent is taken back', () => {
    const first = settle().health;
    const takenBack = settle({ status: { health: first }, clusterProblem: 'refused' }).health;

    it('keeps its name, so that there cannot be two', () => {
      expect(settle({ status: { health: takenBack }, freshId: 'other' }).health.fence.name).toBe(first.fence.name);
    });

    it('is the only one, once it has begun', () => {
      const [{ metadata, status }] = SUCCEEDED.remediations;
      const remediations = [{ metadata: { ...metadata, name: first.fence.name }, status }];
      expect(settle({ status: { health: takenBack }, remediations, freshId: 'other' })).toMatchObject({
        reason: 'Boot',
        health: { repairs: [{ type: 'Fence' }] },
      });
    });
  });

  it.each([
    { name: 'a failing device', fence: REFUSED },
    { name: 'a withheld off', fence: withheld() },
  ])('that switched nothing, for $name, is tried again later, or when its template changes', ({ fence }) => {
    const { health, effect } = follow(fence);
    expect([effect.kind, health.repairs]).toEqual(['deleteFence', undefined]);
    const reasonWith = (more: object) => settle({ status: { health }, ...more }).reason;
    expect(reasonWith({ now: NOON + MINUTE - 1 })).toBe('BackOff');
    expect(reasonWith({ now: NOON + MINUTE })).toBe('NodeLease');
    expect(reasonWith({ coverage: { template: TEMPLATE, inputs: 'v2' } })).toBe('NodeLease');
  });

  it.each([
    { earlier: 2, hoursAgo: 1, want: undefined },
    { earlier: 3, hoursAgo: 1, want: true },
    { earlier: 3, hoursAgo: 24, want: undefined },
  ])('after $earlier repairs, $hoursAgo h ago, is the last: $want', ({ earlier, hoursAgo, want }) => {
    const repairs = Array.from({ length: earlier }, (_, id) => ({
      id: String(id),
      type: 'Fence',
      at: at(-hoursAgo * HOUR),
    }));
    const { quarantine } = follow(SUCCEEDED, { repairs }).health;
    expect(quarantine?.fenced).toBe(want);
    expect(settle({ status: { health: { quarantine } } }).reason).toBe(want ? 'Quarantined' : 'NodeLease');
  });
});
