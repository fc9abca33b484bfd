import { retryPolicyOf } from '../../api/fencing-spec.js';
import { after } from '../../decisions/fencing/after.js';
import { type Decision, type Outcome, POLL_MS } from '../../decisions/fencing/decision.js';
import type { EffectType, Result as EffectResult } from '../../decisions/fencing/effects.js';
import type { Recent } from '../../decisions/fencing/facts.js';
import { firstState } from '../../decisions/fencing/identify.js';
import { next, wakeAt } from '../../decisions/fencing/next.js';
import { isDecided, type State, type Wait } from '../../decisions/fencing/state.js';
import { readOutcome, readState, waitingStatus } from '../../decisions/fencing/status.js';
import type { Result } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import { sameJson } from '../../utils/merge-patch.js';
import { asResult, performEffect } from './effects.js';
import { findNode } from './find-node.js';
import { ChangedError, Objects, OutdatedCrdError } from './objects.js';
import { observe, type Run } from './observe.js';
import type { Services } from './services.js';
import { Sessions } from './sessions.js';

const MAX_DECISIONS = 100;
const OUTDATED_CRD: Wait = {
  reason: 'OutdatedCRD',
  message:
    "The CRD has no status.fencing, so rekindle cannot store its progress and fences nothing. Apply rekindle's CRDs.",
};

/** These cannot be undone: they follow only from a state that is stored and objects that are fresh. */
const IRREVERSIBLE: readonly EffectType[] = ['fence', 'deletePods', 'addTaints', 'powerOn', 'removeFinalizer'];
/** Before these the state is stored too. Before the others it can wait for the next write. */
const NEEDS_STORED_STATE: readonly EffectType[] = [...IRREVERSIBLE, 'openSession', 'withdrawConfirmation'];
/** What these have done to a machine counts even if the fence was stopped meanwhile. */
const SWITCHING: readonly EffectType[] = ['fence', 'powerOn'];

type EffectDecision = Extract<Decision, { kind: 'effect' }>;

/** Reads the objects afresh and decides again. Undefined if something else is due now. */
async function reconsider(
  run: Run,
  state: State,
  recent: Recent,
  { effect }: EffectDecision,
): Promise<EffectDecision | { readonly error: string } | undefined> {
  const failure = await run.objects.refresh(state).then(
    () => undefined,
    (error: unknown) => asResult(run, error),
  );
  // A Node that cannot be read must not keep its machine off.
  if (failure && effect.type !== 'powerOn') return failure;
  const decision = next(observe(run, state, recent));
  if (decision.kind !== 'effect' || decision.effect.type !== effect.type) return undefined;
  // In the same tick as the decision, so that no other fence of this node starts under the `on`.
  if (decision.effect.type === 'powerOn' && decision.effect.send.length > 0) run.tracked.lock = state;
  return decision;
}

/** Stores what must be stored first, performs the effect, and asks what follows from its result. */
async function act(run: Run, state: State, recent: Recent, decided: EffectDecision): Promise<Outcome> {
  const { objects, tracked, signal } = run;
  const { type } = decided.effect;
  if (decided.effect.type === 'start') tracked.lock = decided.effect.started;
  if (NEEDS_STORED_STATE.includes(type)) await objects.save(state);
  const decision = IRREVERSIBLE.includes(type) ? await reconsider(run, state, recent, decided) : decided;
  if (!decision || (signal.aborted && !tracked.lock)) return {};
  if ('error' in decision) return after(observe(run, state, recent), decided.effect, decision);
  const { effect, intent = state } = decision;
  // The write is refused if the remediation was deleted or timed out since we read it.
  if (intent !== state) await objects.storeState(intent);
  const result: EffectResult = await performEffect(run, observe(run, intent, recent), effect);
  if (signal.aborted && !SWITCHING.includes(type)) return {};
  const usedDevice = SWITCHING.includes(type) || type === 'readPower';
  if (usedDevice) objects.catchUp();
  const outcome = { state: intent, ...after(observe(run, intent, recent), effect, result) };
  if (usedDevice) tracked.unsaved = { base: objects.remediation.status, state: outcome.state };
  return outcome;
}

/** Observes, decides, stores and acts, until there is something to wait for. */
async function advance(run: Run, first: State, known: Recent): Promise<Result> {
  const { services, tracked, objects, sessions, signal } = run;
  let [state, recent] = [first, known];
  let waitUntil: number | undefined;
  for (let count = 0; waitUntil === undefined && count < MAX_DECISIONS && !signal.aborted; count++) {
    const decision = next(observe(run, state, recent));
    if (decision.kind === 'wait') {
      waitUntil = decision.until ?? Infinity;
    } else if (decision.kind === 'store') {
      state = decision.state;
      await objects.save(state);
    } else {
      const outcome = await act(run, state, recent, decision);
      ({ state = state, recent = recent, waitUntil } = outcome);
      tracked.memory = outcome.memory ?? tracked.memory;
      for (const event of outcome.events ?? []) objects.record(state, event);
      if (!recent.session) sessions.close();
    }
  }
  if (services.index.get(objects.remediation.metadata.uid)) await objects.save(state);
  return { requeueAt: wakeAt(observe(run, state, recent), waitUntil ?? services.clock.now()) };
}

/** Says why we leave a remediation alone that we have not begun. */
async function standBack({ services, objects }: Run, wait: Wait): Promise<Result> {
  const { status } = objects.remediation;
  const now = services.clock.now();
  const isOver = isDecided({ phase: 'Pending', ...readOutcome(status) });
  if (!isOver || wait === OUTDATED_CRD) await objects.storeStatus(waitingStatus(status, wait, now));
  return { requeueAt: now + (isOver ? 10 : 1) * POLL_MS };
}

async function resume(run: Run): Promise<Result> {
  const { services, tracked, objects } = run;
  const { remediation } = objects;
  const { unsaved } = tracked;
  const state = unsaved && sameJson(unsaved.base, remediation.status) ? unsaved.state : readState(remediation.status);
  if (state) {
    // The cache may be behind, and "the Node is gone" is final.
    if (!objects.nodeOf(state) && !isDecided(state)) await objects.refresh(state);
    return advance(run, state, {});
  }
  const found = await findNode(run);
  if ('reason' in found) return standBack(run, found);
  const timing = { now: services.clock.now(), policy: retryPolicyOf(remediation.spec) };
  return advance(run, firstState(remediation, found, timing), { isFarRuledOut: true });
}

export async function reconcileRemediation(services: Services, uid: string): Promise<Result> {
  const tracked = services.index.get(uid);
  if (!tracked) return {};
  const interrupt = (tracked.interrupt = childController(services.term.signal));
  const { signal } = interrupt;
  const [objects, sessions] = [new Objects(services, tracked), new Sessions(services, tracked, signal)];
  const run = { services, tracked, objects, sessions, signal };
  try {
    return await resume(run);
  } catch (error) {
    if (error instanceof ChangedError) return { requeueAt: services.clock.now() + POLL_MS };
    // After any other error the write may have happened, so the lock stays until a later run has found out.
    if (!(error instanceof OutdatedCrdError)) throw error;
    objects.unlock();
    return await standBack(run, OUTDATED_CRD);
  } finally {
    sessions.close();
    interrupt.abort();
  }
}
