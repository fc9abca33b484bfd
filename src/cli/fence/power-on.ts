import { withAction } from '../../api/fence-action.js';
import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { UserError } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { askFirst } from '../cluster/ask.js';
import { type Outcome, reportOutcomes } from '../cluster/outcomes.js';
import { inSession, type Session } from '../cluster/session.js';
import type { PowerOnFlags } from './command.js';
import { removal } from './confirm.js';
import { awaitFence } from './now-progress.js';
import { createFence, requirePowerSwitch, type Subject, subjectOf } from './now.js';

// A power-on is a fence of a machine that is off. So it checks the machine's identity, waits for other fences, and
// releases the pods that are still bound to the node before the machine could start them again.

/** A node stays Ready for most of a minute after it was switched off. */
function isUp({ node, earlier }: Subject): boolean {
  const wasLeftOff = earlier.some(({ status: { fencing } = {} }) => {
    return fencing?.leaveOff && fencing.fencedAt !== undefined && fencing.bootId === bootIdOf(node);
  });
  return isReady(node) && !wasLeftOff;
}

/** Those that nobody will delete keep their taints on the node. */
function withLeftovers(session: Session, { earlier }: Subject, outcome: Outcome): Outcome {
  const left = earlier.filter(({ metadata }) => !metadata.ownerReferences?.length);
  if (outcome.result === 'Failed' || left.length === 0) return outcome;
  const next = removal(
    session,
    left.map(({ metadata }) => keyOf(metadata)),
  );
  return {
    ...outcome,
    message: `${outcome.message}. An earlier fence still has its taints on the node. To remove them:`,
    next,
  };
}

export function powerOn(name: string, flags: PowerOnFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const subject = await subjectOf(session, name, flags.template);
    const running = subject.earlier.find(isUnfinished);
    if (running) {
      const explain = session.command('rekindle', 'explain', name);
      throw new UserError(
        `${keyOf(running.metadata)} is still at work on ${name}, so nothing was switched. See: ${explain}`,
      );
    }
    if (isUp(subject)) return reportOutcomes(session, [{ name, result: 'Unchanged', message: 'it is Ready' }]);
    requirePowerSwitch(subject, `Switch ${name} on by hand.`);
    if (!flags.yes) {
      const consequence =
        `If the machine of ${name} is off, its pods will be released and it will be switched on with template ` +
        `${keyOf(subject.template)}. Make sure that nobody is working on it.` +
        (flags.notSuspended ? ' If it is in fact suspended, its old pods will resume beside their replacements.' : '');
      await askFirst(session, consequence, `Switch ${name} on?`);
    }
    const { purpose, notSuspended } = FencingAnnotation;
    const annotations = { [purpose]: 'PowerOn', ...(flags.notSuspended && { [notSuspended]: 'true' }) };
    const fence = await createFence(session, { ...subject, spec: withAction(subject.spec, 'reboot') }, annotations);
    const outcome = await awaitFence(session, subject, fence, flags.timeout);
    return reportOutcomes(session, [withLeftovers(session, subject, outcome)]);
  });
}
