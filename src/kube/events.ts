import type { CoreV1Event } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { Clock } from '../utils/clock.js';
import { MINUTE } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import type { Json, KubeObject, ObjectRef, Resource } from '../utils/kube-object.js';
import type { Logger } from '../utils/logger.js';
import { truncate } from '../utils/text.js';
import { toSecondTimestamp } from '../utils/timestamp.js';
import type { KubeApi } from './api.js';

type Event = KubeObject & Json<Omit<CoreV1Event, 'metadata'>>;
export const events: Resource<Event> = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };

export interface EventDraft {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  /** The `source.component`; `rekindle` by default. */
  readonly source?: string;
}

type Subject = { readonly metadata: ObjectRef & { readonly uid?: string } };

const REPEAT_WINDOW_MS = MINUTE;
const MAX_PENDING = 2000;
const MAX_MESSAGE_LENGTH = 1024;

/** Logs each event and sends it in the background: a slow or refused event never delays the work. */
export class EventRecorder {
  readonly #ports: { readonly api: KubeApi; readonly clock: Clock; readonly log: Logger };
  /** One at a time, so that they take little from a busy API server that fences are waiting for. */
  readonly #limit = pLimit(1);
  readonly #pending = new Set<Promise<void>>();
  /** Oldest first. */
  readonly #recent = new Map<string, number>();

  constructor(ports: { readonly api: KubeApi; readonly clock: Clock; readonly log: Logger }) {
    this.#ports = ports;
  }

  /** The same event on the same object is sent once a minute at most. */
  record(resource: Resource, { metadata }: Subject, draft: EventDraft): void {
    const { api, clock, log } = this.#ports;
    const { name, namespace, uid } = metadata;
    const { type, reason, source = 'rekindle' } = draft;
    const message = truncate(draft.message, MAX_MESSAGE_LENGTH);
    if (this.#isRepeat(JSON.stringify([resource.kind, namespace, name, uid, reason, message]))) return;
    log[type === 'Warning' ? 'warn' : 'info']({ kind: resource.kind, namespace, name, reason }, message);
    if (this.#pending.size >= MAX_PENDING) return;
    const time = toSecondTimestamp(clock.now());
    const event = {
      metadata: { generateName: `${name.slice(0, 50).replace(/[.-]+$/, '')}-`, namespace: namespace ?? 'default' },
      involvedObject: { apiVersion: resource.apiVersion, kind: resource.kind, name, namespace, uid },
      ...{ type, reason, message, source: { component: source }, firstTimestamp: time, lastTimestamp: time, count: 1 },
    };
    const sending = this.#limit(async () => {
      try {
        await api.create(events, event);
      } catch (error) {
        log.warn({ name, reason, error: messageOf(error) }, 'cannot record an event');
      }
      this.#pending.delete(sending);
    });
    this.#pending.add(sending);
  }

  async flush(): Promise<void> {
    await Promise.all(this.#pending);
  }

  #isRepeat(key: string): boolean {
    const now = this.#ports.clock.monotonic();
    for (const [old, at] of this.#recent) {
      if (now - at < REPEAT_WINDOW_MS) break;
      this.#recent.delete(old);
    }
    if (this.#recent.has(key)) return true;
    this.#recent.set(key, now);
    return false;
  }
}
