import type { HealthPolicy } from '../../api/health-policy.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { NoticeKind } from '../../api/notifications.js';
import { nodeNews, policyNews } from '../health/news.js';
import type { Change } from './change.js';
import type { Notice } from './notice.js';

/** By the reason of the event. Fences and repairs are told as they are for any other cause. */
const KINDS: Readonly<Record<string, NoticeKind | undefined>> = {
  ...{ Quarantined: 'quarantine', DryRun: 'dryRun' },
  ...{ NotCovered: 'failure', StillDown: 'failure' },
};

export function nodeHealthNotices({ before, now }: Change<NodeReboot>): Notice[] {
  const { health } = now.status ?? {};
  return nodeNews(before.status?.health, health).flatMap(({ reason, message }) => {
    const kind = KINDS[reason];
    return kind ? [{ kind, healthPolicy: health?.policy, node: now.metadata.name, detail: message }] : [];
  });
}

export function healthPolicyNotices({ before, now }: Change<HealthPolicy>): Notice[] {
  return policyNews(before.status, now.status)
    .filter(({ reason }) => reason === 'Storm')
    .map(({ message }) => ({ kind: 'storm', healthPolicy: now.metadata.name, detail: message }));
}
