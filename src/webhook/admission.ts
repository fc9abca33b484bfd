import { z } from 'zod';
import { describeFaults, type Fault } from '../api/fault.js';
import { printable, truncate } from '../utils/text.js';

// Our kinds nest about 15 deep, in their managed fields.
const MAX_DEPTH = 100;
const MAX_SHOWN_FAULTS = 100;
const MAX_FAULT_LENGTH = 500;

const envelope = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' } as const;

const reviewedObject = z
  .object({
    metadata: z
      .object({
        name: z.string().optional(),
        annotations: z.record(z.string(), z.string()).nullish(),
        ownerReferences: z.array(z.unknown()).nullish(),
      })
      .optional(),
    spec: z.unknown().optional(),
  })
  .nullish();

const review = z.object({
  apiVersion: z.literal(envelope.apiVersion),
  kind: z.literal(envelope.kind),
  request: z.object({
    uid: z.string().min(1).max(256),
    kind: z.object({ group: z.string(), kind: z.string() }),
    object: reviewedObject,
    oldObject: reviewedObject,
  }),
});

export type AdmissionRequest = z.output<typeof review>['request'];

export interface Verdict {
  /** Any one of them refuses the object. */
  readonly faults: readonly Fault[];
  readonly warnings: readonly string[];
}

/** The body is not a review at all. The message quotes none of it. */
export class MalformedReviewError extends Error {}

/** Asked before parsing, which spends far more on each bracket. */
function isTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < json.length && depth <= MAX_DEPTH; i++) {
    const character = json[i];
    if (character === '\\') i++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return depth > MAX_DEPTH;
}

export function parseReview(body: string): AdmissionRequest {
  if (isTooDeep(body)) throw new MalformedReviewError(`the body is nested more than ${MAX_DEPTH} deep`);
  let value: unknown;
  try {
    value = JSON.parse(body);
  } catch {
    throw new MalformedReviewError('the body is not JSON');
  }
  const { data, error } = review.safeParse(value);
  if (data) return data.request;
  const field = z.core.toDotPath(error.issues[0]?.path ?? []);
  throw new MalformedReviewError(
    `the body is not an ${envelope.kind} of ${envelope.apiVersion}${field && `: see ${field}`}`,
  );
}

function shown(text: string): string {
  return printable(truncate(text, MAX_FAULT_LENGTH));
}

/** Shaped like the API server's own refusals, so that kubectl prints one fault on each line. */
function refusal({ kind, object }: AdmissionRequest, all: readonly Fault[]): object {
  const faults = all
    .slice(0, MAX_SHOWN_FAULTS)
    .map(({ path, message }) => ({ path: shown(path), message: shown(message) }));
  if (all.length > faults.length)
    faults.push({ path: 'spec', message: `has ${all.length - faults.length} more faults` });
  const causes = faults.map(({ path, message }) => ({ reason: 'FieldValueInvalid', field: path, message }));
  return {
    code: 422,
    reason: 'Invalid',
    message: describeFaults(faults),
    details: { ...kind, name: object?.metadata?.name, causes },
  };
}

export function reviewReply(request: AdmissionRequest, { faults, warnings }: Verdict): object {
  const allowed = faults.length === 0;
  const status = allowed ? undefined : refusal(request, faults);
  return { ...envelope, response: { uid: request.uid, allowed, status, warnings: warnings.map(shown) } };
}
