import { fieldsOf } from '../utils/merge-patch.js';
import { nonEmptyText, truncate } from '../utils/text.js';

interface StatusCause {
  readonly reason?: string;
  readonly message?: string;
  readonly field?: string;
}

/** The body of a refusal. */
export interface FailureStatus {
  readonly code?: number;
  readonly reason?: string;
  readonly message?: string;
  readonly details?: { readonly causes?: readonly StatusCause[]; readonly retryAfterSeconds?: number };
}

/** The API server answered, and refused. After any other error a write may or may not have happened. */
export class ApiError extends Error {
  readonly status: number;
  readonly reason: string | undefined;
  readonly causes: readonly StatusCause[];
  readonly retryAfterMs: number | undefined;

  constructor(status: number, { reason, message, details }: FailureStatus = {}) {
    super(truncate(message ?? `the API server answered ${status}`, 1000));
    this.status = status;
    this.reason = reason;
    this.causes = details?.causes ?? [];
    this.retryAfterMs = details?.retryAfterSeconds === undefined ? undefined : details.retryAfterSeconds * 1000;
  }
}

function positive(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 ? value : undefined;
}

/** Keeps what has the right type: a proxy in front of the API server may answer with any JSON at all. */
export function readFailure(body: unknown): FailureStatus {
  const { code, reason, message, details } = fieldsOf(body);
  const { causes, retryAfterSeconds } = fieldsOf(details);
  return {
    code: positive(code),
    reason: nonEmptyText(reason),
    message: nonEmptyText(message),
    details: {
      causes: (Array.isArray(causes) ? causes : []).map(fieldsOf).map((cause) => ({
        reason: nonEmptyText(cause.reason),
        message: nonEmptyText(cause.message),
        field: nonEmptyText(cause.field),
      })),
      retryAfterSeconds: positive(retryAfterSeconds),
    },
  };
}

/** A watch sent something that cannot be read. It would send it again, so only a new list gets past it. */
export class UnreadableWatchError extends Error {}

export function hasStatus(error: unknown, ...statuses: readonly number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** The object changed since we read it, or one of that name already exists. */
export function isConflict(error: unknown): boolean {
  return hasStatus(error, 409);
}

export function isNotFound(error: unknown): boolean {
  return hasStatus(error, 404);
}
