import type { Resource } from '../utils/kube-object.js';
import type { MaintenanceRequest } from './maintenance-request.js';

export const maintenanceRequests: Resource<MaintenanceRequest> = {
  apiVersion: 'rekindle.dev/v1alpha1',
  kind: 'MaintenanceRequest',
  plural: 'maintenancerequests',
  namespaced: false,
};

/** Once there is a status, it has all three. */
export const MaintenanceCondition = {
  /**
   * The go-ahead: true only while the node is drained and cordoned. While it is false, its reason is a `WaitReason` or a
   * `MaintenanceReason`, and its message tells the progress, or all that is being waited for.
   */
  Ready: 'Ready',
  /**
   * True in phase `Failed`, with a `MaintenanceFailure`, which is final. Also true in phase `Returning` while the node
   * is late or fails `verify`; the request then still goes if the node recovers or is unlocked.
   */
  Failed: 'Failed',
  /** True once it has been `Ready` for longer than `expectedDuration`. */
  Overdue: 'Overdue',
} as const;

/** The reasons of the condition `Ready` that no wait explains. Only `Drained` goes with true. */
export type MaintenanceReason = 'Queued' | 'Draining' | 'Drained' | 'Returning' | MaintenanceFailure;

export type MaintenanceFailure = 'NodeNotFound' | 'NodeDeleted' | 'NodeReplaced';

/** Set by the controller before it touches the node. It keeps a deleted request until the node is back. */
export const MAINTENANCE_FINALIZER = 'rekindle.dev/maintenance';

/** On a Node, from the hand-over until its last request is deleted. The value is the time of the hand-over. */
export const MAINTENANCE_ANNOTATION = 'rekindle.dev/in-maintenance';
