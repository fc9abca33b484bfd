import { type Secret, secrets } from '../api/builtin.js';
import {
  WEBHOOK_CERT_SECRET,
  WEBHOOK_CONFIGURATION,
  WEBHOOK_SERVICE,
  type WebhookConfiguration,
  webhookConfigurations,
} from '../api/webhook.js';
import type { KubeApi } from '../kube/api.js';
import { Cache } from '../kube/cache.js';
import { type Result, WorkQueue } from '../kube/work-queue.js';
import type { Clock } from '../utils/clock.js';
import { DAY, MINUTE, SECOND } from '../utils/duration.js';
import type { KubeObject, Resource } from '../utils/kube-object.js';
import type { Logger } from '../utils/logger.js';
import { sameJson } from '../utils/merge-patch.js';
import { toSecondTimestamp } from '../utils/timestamp.js';
import {
  type Certificate,
  type CertificateSource,
  isForHost,
  issueCertificate,
  readCertificate,
} from './certificate.js';

const LIFETIME_MS = 365 * DAY;
const RENEW_BEFORE_MS = 120 * DAY;
/** Time for every API server to learn of a new bundle. */
const SETTLE_MS = MINUTE;
/** Keeps a quarrel with another writer, such as a GitOps tool, slow. */
const WRITE_PAUSE_MS = SECOND;

interface ManagedCertificatePorts {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly log: Logger;
  readonly namespace: string;
}

/** The Secret holds `tls.crt` and `tls.key`, and after a renewal `previous.crt` and `previous.key` too. */
interface Stored {
  readonly current: Certificate;
  readonly previous?: Certificate;
}

const toBase64 = (text: string): string => Buffer.from(text).toString('base64');

function storedAs(name: 'tls' | 'previous', secret: Secret | undefined, hostName: string): Certificate | undefined {
  const text = (key: string): string => Buffer.from(secret?.data?.[key] ?? '', 'base64').toString();
  try {
    const certificate = readCertificate({ cert: text(`${name}.crt`), key: text(`${name}.key`) });
    return isForHost(certificate, hostName) ? certificate : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Keeps one certificate for all replicas in a Secret, and the API server's trust in it. Every replica does this, with no
 * leader: each write is guarded by a resource version, and the loser of a race takes the winner's certificate.
 */
export class ManagedCertificate implements CertificateSource {
  readonly #ports: ManagedCertificatePorts;
  /** Since when we have seen this bundle in the configuration. */
  #published: { readonly bundle: string; readonly at: number } | undefined;
  #quietUntil = -Infinity;

  constructor(ports: ManagedCertificatePorts) {
    this.#ports = ports;
  }

  async run(serve: (certificate: Certificate) => void, signal: AbortSignal): Promise<void> {
    const { clock, log, namespace } = this.#ports;
    const spec = { name: 'webhook-certificate', workers: 1, reconcile: () => this.reconcile(serve, signal) };
    const queue = new WorkQueue(spec, { clock, log, signal });
    const look = (): void => queue.add(WEBHOOK_CERT_SECRET);
    const watch = (resource: Resource, name: string): Promise<void> => {
      const query = { namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true };
      const cache = new Cache({ resource, query, trim: ({ metadata }): KubeObject => ({ metadata }) }, this.#ports);
      cache.onChange(look);
      // An object that was deleted before the first list causes no change.
      void cache.untilListed().then(look);
      return cache.run(signal);
    };
    await Promise.all([
      queue.run(),
      watch(secrets, WEBHOOK_CERT_SECRET),
      watch(webhookConfigurations, WEBHOOK_CONFIGURATION),
    ]);
  }

  async reconcile(serve: (certificate: Certificate) => void, signal?: AbortSignal): Promise<Result> {
    const { api, clock } = this.#ports;
    const pauseMs = this.#quietUntil - clock.monotonic();
    if (pauseMs > 0) return { requeueAt: clock.now() + pauseMs };
    // Read before the Secret, so that the guard on its version keeps us from putting an older bundle back.
    const configuration = await api.get(webhookConfigurations, { name: WEBHOOK_CONFIGURATION }, { signal });
    const { current, previous } = await this.#stored(signal);
    const bundle = toBase64(current.cert + (previous?.cert ?? ''));
    if (this.#published?.bundle !== bundle) this.#published = undefined;
    const unsettledMs = SETTLE_MS - (this.#published ? clock.monotonic() - this.#published.at : 0);
    // The API server trusts the previous one already, and may not know the new one yet.
    const keepsPrevious = previous && unsettledMs > 0 && previous.expiresAt > clock.now() + SETTLE_MS;
    serve(keepsPrevious ? previous : current);
    if (configuration) await this.#publish(configuration, bundle, signal);
    this.#published ??= { bundle, at: clock.monotonic() };
    return { requeueAt: keepsPrevious ? clock.now() + unsettledMs : current.expiresAt - RENEW_BEFORE_MS };
  }

  async #stored(signal?: AbortSignal): Promise<Stored> {
    const { api, clock, log, namespace } = this.#ports;
    const ref = { namespace, name: WEBHOOK_CERT_SECRET };
    const hostName = `${WEBHOOK_SERVICE}.${namespace}.svc`;
    const secret = await api.get(secrets, ref, { signal });
    const found = storedAs('tls', secret, hostName);
    if (found && clock.now() < found.expiresAt - RENEW_BEFORE_MS) {
      return { current: found, previous: storedAs('previous', secret, hostName) };
    }
    const current = readCertificate(await issueCertificate(hostName, clock.now() + LIFETIME_MS));
    const data = { 'tls.crt': toBase64(current.cert), 'tls.key': toBase64(current.key) };
    if (secret) {
      const [cert, key] = found ? [toBase64(found.cert), toBase64(found.key)] : [null, null];
      const metadata = { resourceVersion: secret.metadata.resourceVersion };
      await api.patch(
        secrets,
        ref,
        { metadata, data: { ...data, 'previous.crt': cert, 'previous.key': key } },
        { signal },
      );
    } else {
      const draft = {
        metadata: { ...ref, labels: { 'app.kubernetes.io/name': 'rekindle' } },
        type: 'kubernetes.io/tls',
        data,
      };
      await api.create(secrets, draft, { signal });
    }
    this.#quietUntil = clock.monotonic() + WRITE_PAUSE_MS;
    log.info({ secret: ref.name, expires: toSecondTimestamp(current.expiresAt) }, 'issued a webhook certificate');
    return { current, previous: found };
  }

  async #publish(configuration: WebhookConfiguration, caBundle: string, signal?: AbortSignal): Promise<void> {
    const { api, clock, log, namespace } = this.#ports;
    const { name, resourceVersion } = configuration.metadata;
    const webhooks = configuration.webhooks?.map((webhook) => {
      const { service } = webhook.clientConfig;
      // A controller that was started with another namespace must not take the webhook from the installed one.
      const isOurs = service?.name === WEBHOOK_SERVICE && service.namespace === namespace;
      return isOurs ? { ...webhook, clientConfig: { ...webhook.clientConfig, caBundle } } : webhook;
    });
    if (sameJson(webhooks, configuration.webhooks)) return;
    await api.patch(webhookConfigurations, { name }, { metadata: { resourceVersion }, webhooks }, { signal });
    this.#quietUntil = clock.monotonic() + WRITE_PAUSE_MS;
    log.info({ name }, "updated the webhook's CA bundle");
  }
}
