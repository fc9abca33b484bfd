import { findCondition } from '../../api/conditions.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import type { HistoryEntry, NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { RebootCondition } from '../../api/reboot-vocabulary.js';
import { overdueNews } from '../reboot/deadline.js';
import { haltMessage } from '../reboot/policy-status.js';
import { type Change, endedWork } from './change.js';
import type { Notice } from './notice.js';

function progress({ before, now }: Change<NodeReboot>): Notice[] {
  const work = now.status?.work;
  if (!work) return [];
  const earlier = before.status?.work?.id === work.id ? before.status.work : undefined;
  const reboots = work.actions.some(({ type }) => type === 'Reboot');
  const notices: Notice[] = [];
  if (work.cordonedAt && !earlier?.cordonedAt) notices.push({ kind: 'drain', policy: work.policy });
  if (reboots && work.claimed && !earlier?.claimed) notices.push({ kind: 'reboot', policy: work.policy });
  if (isInMaintenance(work) && !isInMaintenance(earlier))
    notices.push({ kind: 'maintenance', policy: work.policy, detail: work.reason });
  return notices;
}

function ending({ type, outcome, policy, message, cordonedAt }: HistoryEntry): Notice[] {
  switch (outcome) {
    case 'Succeeded':
      if (type === 'Maintenance') return [{ kind: 'returned', policy }];
      return [type === 'Reboot' ? { kind: 'back', policy } : { kind: 'applied', policy, detail: message }];
    case 'Failed':
      return [{ kind: 'failure', policy, detail: message }];
    case 'Aborted':
      // Work that never reached the cordon was never announced, and disturbed nobody.
      return cordonedAt ? [{ kind: 'aborted', policy, detail: message }] : [];
  }
}

/** A failure that no work accounts for, such as a node that is still due after its reboots. */
function failureWithoutWork({ before, now }: Change<NodeReboot>): Notice[] {
  const [old, failed] = [before, now].map(({ status }) => findCondition(status?.conditions, RebootCondition.Failed));
  if (failed?.status !== 'True' || now.status?.failure) return [];
  return old?.status === 'True' && old.reason === failed.reason ? [] : [{ kind: 'failure', detail: failed.message }];
}

function missedDeadline({ before, now }: Change<NodeReboot>): Notice[] {
  const detail = overdueNews(before.status, now.status);
  return detail === undefined ? [] : [{ kind: 'deadline', detail }];
}

export function nodeNotices(change: Change<NodeReboot>): Notice[] {
  const { metadata, status } = change.now;
  const { work, health } = (status?.work ? status : change.before.status) ?? {};
  const ofWork = [...endedWork(change).flatMap(ending), ...progress(change)];
  return [...ofWork, ...failureWithoutWork(change), ...missedDeadline(change)].map((notice) => ({
    ...notice,
    node: metadata.name,
    healthPolicy: work?.repair ? health?.policy : undefined,
    policy: notice.policy ?? status?.policy,
  }));
}

export function policyNotices({ before, now: { metadata, status } }: Change<RebootPolicy>): Notice[] {
  if (!status?.haltedAt || status.haltedAt === before.status?.haltedAt) return [];
  // Not the condition's message: that is stored later than the halt.
  return [{ kind: 'halt', policy: metadata.name, detail: haltMessage(metadata.name, status) }];
}
