import type { NoticeKind } from '../../api/notifications.js';

/** News for the receivers of a RebootPolicy, of a HealthPolicy, or of both. */
export interface Notice {
  readonly kind: NoticeKind;
  /** Unset if the node follows none. */
  readonly policy?: string;
  /** Set if it is about the node's health. */
  readonly healthPolicy?: string;
  readonly node?: string;
  readonly detail?: string;
}
