import type { Request } from '../api/receivers/request.js';

export interface Failure {
  /** In our own words: a receiver's reply and a library's error may both repeat the URL. */
  readonly problem: string;
  readonly retry: boolean;
  readonly retryAfterMs?: number;
}

export interface SendOptions {
  readonly signal: AbortSignal;
  /** PEM certificates to trust in place of the system's. */
  readonly ca?: string;
}

/** One attempt. Resolves with undefined if the receiver took the message, and never rejects. */
export type Send = (request: Request, options: SendOptions) => Promise<Failure | undefined>;
