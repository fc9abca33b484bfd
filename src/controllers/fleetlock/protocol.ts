import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { readBounded, TooLargeError } from '../../utils/read-bounded.js';

const MAX_BODY_BYTES = 4096;

/** Zincati makes a metric label of each kind, so they are few. It takes any 2xx for a yes. */
export const REFUSALS = {
  bad_request: 400,
  wrong_address: 403,
  unknown_id: 404,
  shared_id: 409,
  request_failed: 409,
  too_large: 413,
  waiting: 423,
  too_frequent: 429,
  unavailable: 503,
} as const;

export class Refusal extends Error {
  readonly kind: keyof typeof REFUSALS;
  /** For our log alone: a caller that is not the node learns nothing of it. */
  readonly detail: string | undefined;

  constructor(kind: keyof typeof REFUSALS, message: string, detail?: string) {
    super(message);
    this.kind = kind;
    this.detail = detail;
  }
}

const CALLS = ['pre-reboot', 'steady-state'] as const;
export type Call = (typeof CALLS)[number];

const GROUP = /^[a-zA-Z0-9.-]{1,253}$/;
const body = z.object({ client_params: z.object({ id: z.string().min(1).max(253), group: z.string() }) });

type Client = z.output<typeof body>['client_params'];

export function callOf({ url }: IncomingMessage): Call | undefined {
  return CALLS.find((call) => url?.split('?')[0] === `/v1/${call}`);
}

async function readBody(request: IncomingMessage): Promise<Client> {
  const tooLarge = (): Refusal => new Refusal('too_large', `The body is larger than ${MAX_BODY_BYTES} bytes`);
  if (request.method !== 'POST') throw new Refusal('bad_request', 'The only method is POST');
  if (request.headers['fleet-lock-protocol'] !== 'true') {
    throw new Refusal('bad_request', 'The header "fleet-lock-protocol: true" is missing');
  }
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
  try {
    const chunks = request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
    return body.parse(JSON.parse((await readBounded(chunks, MAX_BODY_BYTES)).toString())).client_params;
  } catch (error) {
    if (error instanceof TooLargeError) throw tooLarge();
    throw new Refusal('bad_request', 'The body must be JSON with client_params.id and client_params.group');
  }
}

export async function readClient(request: IncomingMessage): Promise<Client> {
  const client = await readBody(request);
  if (GROUP.test(client.group)) return client;
  throw new Refusal('bad_request', 'The group must be 1 to 253 letters, digits, dots or hyphens');
}
