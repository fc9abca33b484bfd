import type { Result } from '../../kube/work-queue.js';
import { MINUTE } from '../../utils/duration.js';
import type { Environment, Leading } from '../context.js';
import type { Audience } from './audiences.js';
import type { NotificationMetrics } from './metrics.js';
import { readDestination, receiverName, receiversOf } from './receivers.js';

const RECHECK_MS = { valid: 5 * MINUTE, broken: MINUTE };
/** The API server keeps an event for an hour. */
const REMINDER_MS = 30 * MINUTE;

/** Finds a missing Secret or a bad URL when it is configured, not in the night when a message is due. */
export function checkReceivers(
  leading: Leading,
  environment: Environment,
  metrics: NotificationMetrics,
  { source, prefix, queue: queueName }: Audience,
): Promise<void> {
  const { clock, namespace } = environment;
  const policies = leading.cache(source);
  const told = new Map<string, { readonly message: string; readonly at: number }>();

  async function reconcile(name: string): Promise<Result> {
    const policy = policies.get(name);
    const receivers = receiversOf(policy);
    const problems: string[] = [];
    for (const [index, receiver] of receivers.entries()) {
      const found = await readDestination(leading.api, receiver, namespace);
      metrics.setValid(prefix + name, receiverName(receiver), !('problem' in found));
      if ('problem' in found) problems.push(`spec.notifications[${index}]: ${found.problem}`);
    }
    if (!policy || problems.length === 0) {
      told.delete(name);
      return receivers.length > 0 ? { requeueAt: clock.now() + RECHECK_MS.valid } : {};
    }
    const message = problems.join('. ');
    const last = told.get(name);
    if (last?.message !== message || clock.monotonic() - last.at >= REMINDER_MS) {
      leading.events.record(source.resource, policy, { type: 'Warning', reason: 'InvalidReceiver', message });
      told.set(name, { message, at: clock.monotonic() });
    }
    return { requeueAt: clock.now() + RECHECK_MS.broken };
  }

  const queue = leading.queue({ name: queueName, workers: 1, reconcile, maxBackoffMs: MINUTE });
  policies.onChange((name, now, before) => {
    const replaced = now?.metadata.uid !== before?.metadata.uid;
    if (!replaced && now?.metadata.generation === before?.metadata.generation) return;
    if (replaced) told.delete(name);
    metrics.setReceivers(prefix + name, receiversOf(now).map(receiverName));
    queue.add(name);
  });
  return queue.run();
}
