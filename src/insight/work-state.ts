import { findCondition } from '../api/conditions.js';
import type { Drill, NodeReboot, RebootRequest, Work } from '../api/node-reboot.js';
import { isPaused } from '../api/policy-state.js';
import type { RebootPolicy } from '../api/reboot-policy.js';
import { PolicyCondition } from '../api/reboot-vocabulary.js';

export type Stoppage = 'Invalid' | 'Halted' | 'Paused';

/** Why a policy starts nothing. A pause is read from its source, because the status follows a moment later. */
export function stoppagesOf(policy: RebootPolicy): Stoppage[] {
  const { status } = policy;
  const applies = {
    Invalid: findCondition(status?.conditions, PolicyCondition.Valid)?.status === 'False',
    Halted: status?.haltedAt !== undefined,
    Paused: isPaused(policy),
  };
  return (['Invalid', 'Halted', 'Paused'] as const).filter((stoppage) => applies[stoppage]);
}

/** The agent has taken the order, whether or not the controller has noticed yet. */
export function isOrderClaimed({ status }: NodeReboot): boolean {
  const orderId = status?.order?.id;
  return status?.work?.claimed === true || (orderId !== undefined && status?.agent?.claim?.orderId === orderId);
}

/** The request, while it can still be changed or cancelled. */
export function openRequest(record: NodeReboot): RebootRequest | undefined {
  const { spec, status } = record;
  const request = spec?.request;
  if (!request || request.id === status?.handledRequest) return undefined;
  return isOrderClaimed(record) && status?.work?.requestId === request.id ? undefined : request;
}

/** The drill, while it can still be changed or cancelled. */
export function openDrill({ spec, status }: NodeReboot): Drill | undefined {
  return spec?.drill?.id === status?.handledDrill ? undefined : spec?.drill;
}

/** The work whose order the agent has taken, while the node has neither come back nor been given up on. */
export function workUnderOrder(record: NodeReboot): Work | undefined {
  const { work, failure } = record.status ?? {};
  return work && !failure && !work.backAt && !work.result && isOrderClaimed(record) ? work : undefined;
}

export function isRebooting(record: NodeReboot): boolean {
  return workUnderOrder(record)?.actions.some(({ type }) => type === 'Reboot' || type === 'Fence') ?? false;
}
