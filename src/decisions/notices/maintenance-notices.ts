import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { requestNews } from '../maintenance/news.js';
import type { Change } from './change.js';
import type { Notice } from './notice.js';

/** The rest is told from the node's work. The caller fills in the policy. */
export function requestNotices({ before, now }: Change<MaintenanceRequest>): Notice[] {
  return requestNews(before.status, now.status ?? {})
    .filter(({ reason }) => reason === 'Overdue')
    .map(({ message }) => ({ kind: 'overdue', node: now.spec.nodeName, detail: `${now.metadata.name}: ${message}` }));
}
