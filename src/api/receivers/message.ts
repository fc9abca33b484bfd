import type { NoticeKind } from '../notifications.js';

/** What one receiver is told. */
export interface Message {
  readonly event: NoticeKind;
  readonly policy: string;
  readonly node?: string;
  /** The policy's template, filled in. */
  readonly headline: string;
  /** The cause. It may quote a node or a fence device, so it is never trusted. */
  readonly detail?: string;
  readonly time: string;
}
