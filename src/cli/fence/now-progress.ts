import { type Node, nodes } from '../../api/builtin.js';
import { remediations } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { hasPurpose } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import type { State } from '../../decisions/fencing/state.js';
import { readState, WAS_OFF } from '../../decisions/fencing/status.js';
import { watchdogProgress } from '../../insight/watchdog.js';
import { formatDuration } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { changeFilter, follow, outageWarning, pollUntil } from '../cluster/follow.js';
import type { Outcome } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';

type End = Omit<Outcome, 'name'>;

const DOING: Readonly<Record<State['phase'], string>> = {
  Pending: 'Waiting for the controller',
  PoweringOff: 'Making sure that the machine is off',
  Confirming: 'Waiting for the node to fall silent',
  Releasing: 'Releasing its pods',
  PoweringOn: 'Switching the machine on',
  Finished: 'Waiting for the node to boot and be Ready',
};

function progressOf(state: State | undefined): string {
  const detail = state?.waiting?.message ?? state?.lastError;
  return (watchdogProgress(state) ?? DOING[state?.phase ?? 'Pending']) + (detail ? `: ${detail}` : '');
}

/** For a fence that does not end with the node's return. */
function earlyEnd({ command }: Session, fence: Remediation, name: string, template: string): End | undefined {
  const state = readState(fence.status);
  if (state?.failure)
    return { result: 'Failed', message: state.failure.message, next: command('rekindle', 'explain', name) };
  if (state?.phase !== 'Finished' || !state.leaveOff) return undefined;
  if (state.method === 'Fabric') return { result: 'Done', message: 'cut off, and its pods are released' };
  const powerOn = ['fence', 'power-on', name, '--template', template];
  if (state.switched?.some(({ wasOff }) => wasOff)) {
    const result = hasPurpose(fence, 'PowerOn') ? 'Failed' : 'Done';
    const message = `its pods are released. ${WAS_OFF} Then:`;
    return { result, message, next: command('rekindle', ...powerOn, '--not-suspended') };
  }
  return {
    result: 'Done',
    message: 'off, and its pods are released. To switch it on:',
    next: command('rekindle', ...powerOn),
  };
}

/** Shows progress on standard error, and gives how the fence ended. */
export async function awaitFence(
  session: Session,
  { node, template }: { readonly node: Node; readonly template: { readonly name: string } },
  fence: Remediation,
  timeoutMs: number,
): Promise<Outcome> {
  const { name } = node.metadata;
  const { namespace } = fence.metadata;
  const [fences, cached] = await Promise.all([
    follow(session, remediations, { namespace, fieldSelector: `metadata.name=${fence.metadata.name}` }),
    follow(session, nodes, { fieldSelector: `metadata.name=${name}` }),
  ]);
  const [warning, ifChanged] = [outageWarning(session, [fences, cached]), changeFilter()];
  let last = fence;
  let end: End | undefined;
  await pollUntil(session, timeoutMs, () => {
    const [current, present] = [fences.get(keyOf(fence.metadata)), cached.get(name)];
    last = current ?? last;
    const state = readState(last.status);
    const isBack = state?.released && present && isReady(present) && bootIdOf(present) !== state.bootId;
    end = isBack ? { result: 'Done', message: 'back, on a new boot' } : earlyEnd(session, last, name, template.name);
    if (!end && (!present || (!current && !state?.released))) {
      end = { result: 'Failed', message: `its ${present ? 'remediation' : 'Node'} was deleted meanwhile` };
    }
    if (!end) session.aside.print(ifChanged('', [warning() ?? progressOf(state)]));
    return end !== undefined;
  });
  const message = `not back after ${formatDuration(timeoutMs)}; the controller goes on`;
  return { name, ...(end ?? { result: 'Failed', message, next: session.command('rekindle', 'explain', name) }) };
}
