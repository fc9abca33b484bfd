import type { Receiver } from '../../api/notifications.js';
import type { Message } from '../../api/receivers/message.js';
import { headline } from '../../decisions/notices/headline.js';
import type { Notice } from '../../decisions/notices/notice.js';
import type { Send } from '../../notify/attempt.js';
import { Outbox, type Progress } from '../../notify/outbox.js';
import { messageOf } from '../../utils/errors.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { Environment, Leading } from '../context.js';
import { type Audience, AUDIENCES, type NotifyingPolicy } from './audiences.js';
import type { NotificationMetrics } from './metrics.js';
import { readDestination, receiverName, receiversOf } from './receivers.js';

interface DispatcherPorts extends Environment {
  readonly send: Send;
  readonly metrics: NotificationMetrics;
}

interface Sender {
  readonly audience: Audience;
  readonly policy: NotifyingPolicy;
}

/** Hands each notice to the outboxes of its policy's receivers. Policies that name one URL share its outbox. */
export class Dispatcher {
  readonly #leading: Leading;
  readonly #ports: DispatcherPorts;
  readonly #outboxes = new Map<string, Outbox>();

  constructor(leading: Leading, ports: DispatcherPorts) {
    this.#leading = leading;
    this.#ports = ports;
  }

  tell(notice: Notice): void {
    const { kind: event, node, detail } = notice;
    const time = toSecondTimestamp(this.#ports.clock.now());
    // A receiver that both of a node's policies name is told once.
    const told = new Set<string>();
    for (const audience of AUDIENCES) {
      const policy = this.#leading.cache(audience.source).get(notice[audience.member] ?? '');
      if (!policy) continue;
      const receivers = receiversOf(policy).filter(
        (each) => (each.events?.includes(event) ?? true) && !told.has(receiverName(each)),
      );
      for (const receiver of receivers) {
        const message = {
          event,
          node,
          detail,
          policy: policy.metadata.name,
          time,
          headline: headline(notice, receiver.messages),
        };
        const report = (progress: Progress): void =>
          this.#report({ audience, policy }, receiverName(receiver), message, progress);
        this.#outbox(receiver).add({ message, report });
        told.add(receiverName(receiver));
      }
    }
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#outboxes.values()].map((outbox) => outbox.idle()));
  }

  #outbox(receiver: Receiver): Outbox {
    const { api, term } = this.#leading;
    const { clock, send, namespace } = this.#ports;
    const outbox =
      this.#outboxes.get(receiverName(receiver)) ??
      new Outbox({
        ...{ clock, send, signal: term.signal },
        destination: () =>
          readDestination(api, receiver, namespace).catch((error: unknown) => ({
            problem: `cannot read Secret ${receiver.secretName}: ${messageOf(error)}`,
            retry: true,
          })),
      });
    this.#outboxes.set(receiverName(receiver), outbox);
    return outbox;
  }

  #report({ audience, policy }: Sender, receiver: string, message: Message, progress: Progress): void {
    const { log, metrics } = this.#ports;
    if (progress.state !== 'delayed') metrics.count(audience.prefix + message.policy, receiver, progress.state);
    if (progress.state === 'sent') {
      log.debug({ policy: message.policy, receiver, event: message.event, node: message.node }, 'notified');
      return;
    }
    const what = `the ${message.event} message${message.node ? ` about ${message.node}` : ''} to ${receiver}`;
    const [reason, start] =
      progress.state === 'delayed' ? ['NotificationDelayed', 'Will retry'] : ['NotificationFailed', 'Gave up sending'];
    const draft = { type: 'Warning', reason, message: `${start} ${what}: ${progress.problem}` } as const;
    this.#leading.events.record(audience.source.resource, policy, draft);
  }
}
