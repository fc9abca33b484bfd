import { digest } from '../utils/digest.js';
import { findCondition } from './conditions.js';
import type { MaintenanceRequest } from './maintenance-request.js';
import { hasCondition } from './maintenance-state.js';
import { MaintenanceCondition } from './maintenance-vocabulary.js';

const MAX_NAME_LENGTH = 253;

/** The same for each call, so that asking twice gives one request. */
export function requestName(prefix: string, node: string): string {
  const name = `${prefix}-${node}`;
  return name.length <= MAX_NAME_LENGTH ? name : `${name.slice(0, 200).replace(/[.-]+$/, '')}-${digest([node])}`;
}

export function isEnded({ metadata }: MaintenanceRequest): boolean {
  return metadata.deletionTimestamp !== undefined;
}

/** The status of a request that was just deleted still says `Ready`. */
export function hasGoAhead(request: MaintenanceRequest): boolean {
  return !isEnded(request) && hasCondition(request, 'Ready');
}

export function progressOf({ status }: MaintenanceRequest): string {
  return (
    findCondition(status?.conditions, MaintenanceCondition.Ready)?.message ?? 'The controller has not answered yet'
  );
}

export function failureOf({ status }: MaintenanceRequest): string | undefined {
  const failed = findCondition(status?.conditions, MaintenanceCondition.Failed);
  return failed?.status === 'True' ? failed.message : undefined;
}

/** Those that keep the node in maintenance, or will. */
export function openRequestsFor(node: string, all: Iterable<MaintenanceRequest>): MaintenanceRequest[] {
  return [...all].filter((each) => each.spec.nodeName === node && !isEnded(each) && each.status?.phase !== 'Failed');
}
