import type { Node } from '../../../api/builtin.js';
import { type GateAnswer, gateAnswer, type GateMoment, gateRound } from '../../../api/gate.js';
import { GATE_PREFIX, type GateFailure } from '../../../api/reboot-vocabulary.js';
import { formatDuration } from '../../../utils/duration.js';
import { shortList } from '../../../utils/text.js';
import type { Cause } from '../facts.js';
import { roundOfAnnotation } from '../marks.js';
import { isSound } from '../policy.js';
import { hasCome, timeOf } from '../time.js';
import { gatesOf, type WorkContext } from './steps.js';

interface ClosedGates {
  readonly waitingFor: Cause;
  /** Set once a gate has been answered `failed`, or their time is up. */
  readonly failure?: Cause<GateFailure>;
}

type Asked = Pick<WorkContext, 'policy' | 'work'> & { readonly node: Node };

/** Until our copy of the Node shows the gate set anew, an answer may be left from before the drain. */
export function answerTo({ node, policy, work }: Asked, name: string, when: GateMoment): GateAnswer {
  const key = GATE_PREFIX + name;
  // Gates that are at fault are not set at all, and can only be answered by hand.
  const isAsked = roundOfAnnotation(node, key) === gateRound(work.id, when) || !isSound(policy, 'spec.gates');
  return gateAnswer(isAsked ? node.metadata.annotations?.[key] : undefined);
}

/** Undefined once all are `done`, however late. */
export function closedGates(context: WorkContext, when: GateMoment): ClosedGates | undefined {
  const { facts, policy, work, now } = context;
  const closed = gatesOf(policy, work, when)
    .map((name) => ({ name, answer: answerTo({ node: facts.node, policy, work }, name, when) }))
    .filter(({ answer }) => answer.is !== 'done');
  if (closed.length === 0) return undefined;
  const names = closed.map(({ name }) => name);
  const keys = shortList(names.map((name) => GATE_PREFIX + name));
  const waitingFor: Cause = { reason: 'Gate', message: `Waiting for the Node annotation ${keys} to be set to done` };
  const [failed] = closed.flatMap(({ name, answer }) => (answer.is === 'failed' ? { name, cause: answer.cause } : []));
  if (failed) {
    const message = `The ${when} gate ${failed.name} failed${failed.cause && `: ${failed.cause}`}`;
    return { waitingFor, failure: { reason: 'GateFailed', message } };
  }
  if (!hasCome(work.deadline, now)) return { waitingFor };
  const limit = formatDuration(timeOf(work.deadline) - timeOf(work.stepSince));
  const message = `The ${when} gate ${shortList(names)} was not answered within gates.timeout (${limit})`;
  return { waitingFor, failure: { reason: 'GateTimedOut', message } };
}
