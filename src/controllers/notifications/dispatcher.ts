import type { Receiver } from '../../api/notifications.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { rebootPolicies } from '../../api/reboot-resources.js';
import type { Message } from '../../api/receivers/message.js';
import { headline } from '../../decisions/notices/headline.js';
import type { Notice } from '../../decisions/notices/notice.js';
import type { Send } from '../../notify/attempt.js';
import { Outbox, type Progress } from '../../notify/outbox.js';
import { messageOf } from '../../utils/errors.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { Environment, Leading } from '../context.js';
import { policySource } from '../reboot/sources.js';
import type { NotificationMetrics } from './metrics.js';
import { readDestination, receiverName, receiversOf } from './receivers.js';

export interface DispatcherPorts extends Environment {
  readonly send: Send;
  readonly metrics: NotificationMetrics;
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
    const policy = this.#leading.cache(policySource).get(notice.policy ?? '');
    if (!policy) return;
    const facts = {
      event,
      node,
      detail,
      policy: policy.metadata.name,
      time: toSecondTimestamp(this.#ports.clock.now()),
    };
    for (const receiver of receiversOf(policy)) {
      if (receiver.events && !receiver.events.includes(event)) continue;
      const message = { ...facts, headline: headline(notice, receiver.messages) };
      this.#outbox(receiver).add({
        message,
        report: (progress) => this.#report(policy, receiverName(receiver), message, progress),
      });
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

  #report(policy: RebootPolicy, receiver: string, message: Message, progress: Progress): void {
    const { log, metrics } = this.#ports;
    if (progress.state !== 'delayed') metrics.count(message.policy, receiver, progress.state);
    if (progress.state === 'sent') {
      log.debug({ policy: message.policy, receiver, event: message.event, node: message.node }, 'notified');
      return;
    }
    const what = `the ${message.event} message${message.node ? ` about ${message.node}` : ''} to ${receiver}`;
    const [reason, start] =
      progress.state === 'delayed' ? ['NotificationDelayed', 'Will retry'] : ['NotificationFailed', 'Gave up sending'];
    const draft = { type: 'Warning', reason, message: `${start} ${what}: ${progress.problem}` } as const;
    this.#leading.events.record(rebootPolicies, policy, draft);
  }
}
