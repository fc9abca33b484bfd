import type { NoticeKind } from '../../api/notifications.js';

/** News for the receivers of one policy. */
export interface Notice {
  readonly kind: NoticeKind;
  /** Unset if the node follows none. */
  readonly policy?: string;
  readonly node?: string;
  readonly detail?: string;
}
