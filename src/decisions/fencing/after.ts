import { SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { controllerOnTarget } from './admission.js';
import { afterConfirmationError, afterConfirmationReading } from './confirmation.js';
import { afterErrorWhileConfirming, afterLeaseReading } from './confirming.js';
import { type Outcome, POLL_MS, pollFor } from './decision.js';
import type { Effect, EffectType, Result, ValueOf } from './effects.js';
import type { Facts } from './facts.js';
import { afterCheckStart, afterPlan, strategyFor } from './pending.js';
import {
  afterErrorWhilePoweringOff,
  afterFence,
  afterLateOffStatus,
  afterRecoveryStatus,
  afterStatusBeforeOff,
} from './powering-off.js';
import { afterErrorWhilePoweringOn, afterPowerOn } from './powering-on.js';
import {
  afterAttachments,
  afterDeletion,
  afterErrorWhileReleasing,
  afterFindPod,
  afterLeaseBeforeRelease,
  afterStatusBeforeRelease,
} from './releasing.js';

const AFTER_STATUS = {
  beforeOff: afterStatusBeforeOff,
  recover: afterRecoveryStatus,
  lateOff: afterLateOffStatus,
  beforeRelease: afterStatusBeforeRelease,
};
const AFTER_LEASE = {
  afterOff: afterLeaseReading,
  confirmation: afterConfirmationReading,
  beforeRelease: afterLeaseBeforeRelease,
};

const AFTER: { [T in EffectType]: (facts: Facts, effect: Effect<T>, value: ValueOf<T>) => Outcome } = {
  plan: afterPlan,
  readVersion: ({ state }, _effect, version) => ({ state: { ...state, strategy: strategyFor(version) } }),
  checkStart: afterCheckStart,
  requestHandOver: (facts) => pollFor(facts, controllerOnTarget(facts.state.nodeName ?? '')),
  start: (_facts, { started }) => ({ state: started }),
  // The wait for a session may have been long, so all else is found out again.
  openSession: (_facts, { purpose }, devices) => ({ recent: { session: { purpose, devices } } }),
  readPower: (facts, { why }, statuses) => AFTER_STATUS[why](facts, statuses),
  fence: afterFence,
  readLease: (facts, { why }, reading) => AFTER_LEASE[why](facts, reading),
  withdrawConfirmation: ({ now }) => ({ waitUntil: now }),
  listPods: ({ recent }, _effect, pods) => ({ recent: { ...recent, pods } }),
  deletePods: afterDeletion,
  findPod: afterFindPod,
  addTaints: (facts, _effect, error) => (error === undefined ? {} : afterErrorWhileReleasing(facts, error)),
  listAttachments: (facts, _effect, remaining) => afterAttachments(facts, remaining),
  powerOn: afterPowerOn,
  deleteRemediation: () => ({ waitUntil: Infinity }),
  removeFinalizer: ({ now }, _effect, kept) => ({ waitUntil: kept ? now + SECOND : Infinity }),
};

/** Every phase shows the error, and none in which the machine may be off retries without end. */
function afterError(facts: Facts, effect: Effect, message: string): Outcome {
  const { state, now } = facts;
  if (effect.type === 'readLease' && effect.why === 'confirmation') return afterConfirmationError(facts, message);
  if (effect.type === 'listAttachments') return afterAttachments(facts, [], message);
  if (effect.type === 'withdrawConfirmation') return { waitUntil: now + POLL_MS };
  switch (state.phase) {
    case 'PoweringOff':
      return afterErrorWhilePoweringOff(facts, message);
    case 'Confirming':
      return afterErrorWhileConfirming(facts, message);
    case 'Releasing':
      return afterErrorWhileReleasing(facts, message);
    case 'PoweringOn':
      return afterErrorWhilePoweringOn(facts, message);
    case 'Pending':
    case 'Finished': {
      // A failed start unlocks the node and wakes its other remediations, which would wake this one again at once.
      const retryAt = effect.type === 'start' ? toTimestamp(now + POLL_MS) : state.retryAt;
      return { state: { ...state, retryAt, waiting: { reason: 'RequestFailed', message } }, waitUntil: now + SECOND };
    }
  }
}

/** What follows from the result of an effect. `facts` are those of the moment at which it ended. */
export function after<T extends EffectType>(facts: Facts, effect: Effect<T>, result: Result<T>): Outcome {
  return 'error' in result
    ? afterError(facts, effect as Effect, result.error)
    : AFTER[effect.type](facts, effect, result.value);
}
