import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { WEBHOOK_PATH } from '../api/webhook.js';
import { SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import type { Logger } from '../utils/logger.js';
import { Counter, Gauge, type Registry } from '../utils/metrics.js';
import { readBounded, TooLargeError } from '../utils/read-bounded.js';
import { toSecondTimestamp } from '../utils/timestamp.js';
import { type AdmissionRequest, MalformedReviewError, parseReview, reviewReply, type Verdict } from './admission.js';
import type { Certificate } from './certificate.js';

// The API server takes objects of up to 3 MiB, and the review of an update holds two.
const MAX_BODY_MIB = 7;
const MAX_BODY_BYTES = MAX_BODY_MIB * 2 ** 20;
// The webhook shares its process with fencing, so no number of callers may use up the memory.
const MAX_HELD_BYTES = 32 * 2 ** 20;
const MAX_CONNECTIONS = 256;
const READ_TIMEOUT_MS = 10 * SECOND;
const RESULTS = ['allowed', 'denied', 'bad_request', 'error'] as const;

interface WebhookServerPorts {
  readonly log: Logger;
  readonly registry: Registry;
  readonly validate: (request: AdmissionRequest) => Promise<Verdict>;
}

class HttpRefusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function tooLarge(): HttpRefusal {
  return new HttpRefusal(413, `the body is larger than ${MAX_BODY_MIB} MiB`);
}

function checkHead({ url, method, headers }: IncomingMessage): void {
  if (url?.split('?')[0] !== WEBHOOK_PATH) throw new HttpRefusal(404, `the only path is ${WEBHOOK_PATH}`);
  if (method !== 'POST') throw new HttpRefusal(405, 'the only method is POST');
  if (!/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
    throw new HttpRefusal(415, 'the content type must be application/json');
  }
  if (Number(headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
}

/** Answers admission reviews over TLS. No handshake succeeds before `useCertificate`. */
export class WebhookServer {
  readonly server: Server;
  readonly #ports: WebhookServerPorts;
  readonly #requests: Counter;
  readonly #expiry: Gauge;
  #certificate: Certificate | undefined;
  #heldBytes = 0;

  constructor(ports: WebhookServerPorts) {
    this.#ports = ports;
    const registers = [ports.registry];
    this.#requests = new Counter({
      name: 'rekindle_webhook_requests_total',
      help: 'Requests to the validating webhook, by result.',
      labelNames: ['result'],
      registers,
    });
    for (const result of RESULTS) this.#requests.inc({ result }, 0);
    this.#expiry = new Gauge({
      name: 'rekindle_webhook_certificate_expiry_timestamp_seconds',
      help: 'When the certificate that the webhook serves expires; 0 while it has none.',
      registers,
    });
    const limits = {
      handshakeTimeout: READ_TIMEOUT_MS,
      headersTimeout: READ_TIMEOUT_MS,
      requestTimeout: READ_TIMEOUT_MS,
      connectionsCheckingInterval: 5 * SECOND,
      // Longer than the API server's 90 s: a review that meets a connection as we close it is let through unchecked.
      keepAliveTimeout: 120 * SECOND,
    };
    this.server = createServer(limits, (request, response) => void this.#handle(request, response));
    this.server.maxConnections = MAX_CONNECTIONS;
  }

  /** Why it cannot answer yet. */
  get problem(): string | undefined {
    return this.#certificate ? undefined : 'the webhook has no certificate yet';
  }

  useCertificate(certificate: Certificate): void {
    const { cert, key, expiresAt } = certificate;
    if (cert === this.#certificate?.cert) return;
    this.server.setSecureContext({ cert, key });
    this.#certificate = certificate;
    this.#expiry.set(expiresAt / SECOND);
    this.#ports.log.info({ expires: toSecondTimestamp(expiresAt) }, 'the webhook serves a new certificate');
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const count = (result: (typeof RESULTS)[number]): void => this.#requests.inc({ result });
    const body = { bytes: 0 };
    try {
      checkHead(request);
      const review = parseReview(await this.#read(request, body));
      const verdict = await this.#ports.validate(review);
      const reply = JSON.stringify(reviewReply(review, verdict));
      count(verdict.faults.length > 0 ? 'denied' : 'allowed');
      response.writeHead(200, { 'content-type': 'application/json' }).end(reply);
    } catch (error) {
      const refusal = error instanceof MalformedReviewError ? new HttpRefusal(400, error.message) : error;
      const { status, message } = refusal instanceof HttpRefusal ? refusal : { status: 500, message: 'internal error' };
      if (status === 500) this.#ports.log.error({ error: messageOf(error) }, 'cannot review an object');
      count(status < 500 ? 'bad_request' : 'error');
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${message}\n`);
      // Thrown away, not cut off: a client that is still sending would miss the reply. The time-out bounds it.
      request.resume();
    } finally {
      this.#heldBytes -= body.bytes;
    }
  }

  async #read(request: IncomingMessage, body: { bytes: number }): Promise<string> {
    try {
      return (await readBounded(this.#counted(request, body), MAX_BODY_BYTES)).toString();
    } catch (error) {
      if (error instanceof TooLargeError) throw tooLarge();
      throw error instanceof HttpRefusal ? error : new HttpRefusal(400, 'the body did not arrive whole');
    }
  }

  /** Counts each chunk against the memory that all requests share. */
  async *#counted(request: IncomingMessage, body: { bytes: number }): AsyncGenerator<Buffer> {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      body.bytes += chunk.length;
      this.#heldBytes += chunk.length;
      if (this.#heldBytes > MAX_HELD_BYTES) throw new HttpRefusal(503, 'too many large requests at once');
      yield chunk;
    }
  }
}
