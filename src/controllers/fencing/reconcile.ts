import { FENCING_FINALIZER, remediations } from '../../api/fencing-vocabulary.js';
import { normal } from '../../decisions/fencing/events.js';
import { nextStep, type Task } from '../../decisions/fencing/next-step.js';
import { awaitsConfirmation } from '../../decisions/fencing/peers.js';
import { isDecided, readOutcome, type Wait, waitingStatus } from '../../decisions/fencing/state.js';
import { isConflict } from '../../kube/api-error.js';
import { updateObject, withoutFinalizer } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { identify } from './identify.js';
import type { Entry } from './ledger.js';
import { listen, LISTEN_EVERY_MS, weighConfirmation } from './listen.js';
import { GoneError, OutdatedCrdError, Pass } from './pass.js';
import { confirmAgain, recover, switchOff } from './power-off.js';
import { switchOn } from './power-on.js';
import { awaitVolumes, release } from './release.js';
import type { Services } from './services.js';
import { admit, chooseStrategy, DRY_RUN, plan, POLL_MS, type TaskResult, waitFor } from './start.js';

const MAX_STEPS = 100;
const OUTDATED_CRD: Wait = {
  reason: 'OutdatedCRD',
  message: "The CRD has no status.fencing, so progress cannot be stored and nothing is fenced. Apply rekindle's CRDs.",
};

async function removeFinalizer(pass: Pass): Promise<TaskResult> {
  const { services, entry, remediation } = pass;
  if (pass.taintProblem !== undefined) return {};
  if (entry.isGhost) {
    services.ledger.remove(remediation.metadata.uid);
  } else if (remediation.metadata.finalizers?.includes(FENCING_FINALIZER)) {
    await updateObject(services.api, remediations, remediation, (one) => withoutFinalizer(one, FENCING_FINALIZER));
    pass.record(normal('RemoveFinalizer', 'Removed the finalizer'));
  }
  return {};
}

const TASKS: Record<Task, (pass: Pass) => Promise<TaskResult>> = {
  ...{ plan, admit, switchOff, recover, listen, confirmAgain, weighConfirmation },
  ...{ chooseStrategy, release, awaitVolumes, switchOn, removeFinalizer },
};
/** These cannot be undone: they follow only from a state that is stored and objects that are fresh. */
const EFFECTS: readonly Task[] = ['switchOff', 'release', 'switchOn', 'removeFinalizer'];
const DRY_TASKS: readonly Task[] = ['plan', 'admit'];

/** The earliest of a step's own time and the timers that run beside every phase. */
function wakeAt({ state, remediation, moment, node, taintProblem }: Pass, until: number | undefined): Result {
  const listenAt = node && awaitsConfirmation(remediation, state) ? moment.now + LISTEN_EVERY_MS : undefined;
  const taintAt = taintProblem === undefined ? parseTimestamp(state.liftTaintsAt) : moment.now + POLL_MS;
  return { requeueAt: Math.min(...[until, taintAt, listenAt].map((at) => at ?? Infinity)) };
}

/** Undefined: decide again. */
async function takeStep(pass: Pass): Promise<Result | undefined> {
  const step = nextStep(pass.facts);
  if (step.kind === 'update') {
    pass.state = step.state;
    return undefined;
  }
  if (step.kind === 'wait') return (await pass.settle()) ? undefined : { requeueAt: step.until };
  if (pass.services.dryRun && !DRY_TASKS.includes(step.task)) return waitFor(pass, DRY_RUN);
  if (EFFECTS.includes(step.task)) {
    if ((await pass.settle()) || (await pass.refresh())) return undefined;
    // Others may have claimed the node while we waited for those two.
    const again = nextStep(pass.facts);
    if (again.kind !== 'task' || again.task !== step.task) return undefined;
  }
  return TASKS[step.task](pass);
}

/** Says why we leave a remediation alone that we have not begun. */
async function standBack(pass: Pass, wait: Wait): Promise<Result> {
  const { status } = pass.remediation;
  const isOver = isDecided({ phase: 'Pending', ...readOutcome(status) });
  if (!isOver || wait === OUTDATED_CRD) await pass.storeStatus(waitingStatus(status, wait, pass.moment.now));
  return { requeueAt: pass.moment.now + (isOver ? 10 : 1) * POLL_MS };
}

async function advance(pass: Pass): Promise<Result> {
  if (!pass.remediation.status?.fencing) {
    const wait = await identify(pass);
    if (wait) return standBack(pass, wait);
  }
  // The cache may be behind, and "the Node is gone" is final.
  if (!pass.node && !isDecided(pass.state)) await pass.refreshNode();
  if (pass.state.waiting?.reason === 'DryRun') pass.state = { ...pass.state, waiting: undefined };
  let result: Result | undefined;
  for (let steps = 0; !result && steps < MAX_STEPS && !pass.signal.aborted; steps++) result = await takeStep(pass);
  if (pass.services.ledger.get(pass.remediation.metadata.uid)) await pass.settle();
  return result ? wakeAt(pass, result.requeueAt) : { requeueAt: pass.moment.now };
}

function dropClaim({ wakeOthers }: Services, entry: Entry): void {
  const { claim } = entry;
  entry.claim = undefined;
  if (claim) wakeOthers(claim.nodeName, entry.remediation.metadata.uid);
}

export async function reconcileRemediation(services: Services, uid: string): Promise<Result> {
  const entry = services.ledger.get(uid);
  if (!entry) return {};
  const interrupt = (entry.interrupt = childController(services.term.signal));
  const pass = new Pass(services, entry, interrupt.signal);
  try {
    const result = await advance(pass);
    dropClaim(services, entry);
    return result;
  } catch (error) {
    pass.keepUnsavedResult();
    if (!isConflict(error)) pass.doubtOff();
    if (error instanceof OutdatedCrdError) {
      dropClaim(services, entry);
      return await standBack(pass, OUTDATED_CRD);
    }
    if (error instanceof GoneError) return { requeueAt: services.clock.now() + POLL_MS };
    throw error;
  } finally {
    interrupt.abort();
  }
}
