import type { NoticeKind, Receiver } from '../../api/notifications.js';
import type { Notice } from './notice.js';

/** The first three are kured's, which people's filters and automations match. */
const STANDARD: Readonly<Record<NoticeKind, string>> = {
  drain: 'Draining node %s',
  reboot: 'Rebooting node %s',
  back: 'Node %s rebooted & uncordoned successfully!',
  applied: 'Node %s is up to date without a reboot',
  aborted: 'Stopped work on node %s',
  failure: 'Node %s needs attention',
  halt: 'Reboot policy %s has halted',
  deadline: 'Node %s has missed its deadline',
  fence: 'Fenced node %s',
  leftOff: 'Node %s may be switched off: check its power',
  quarantine: 'Node %s is quarantined',
  storm: 'Health policy %s has stopped repairs: too many nodes are unhealthy',
  dryRun: 'Node %s would have been repaired',
  maintenance: 'Node %s is in maintenance',
  overdue: 'Node %s has been in maintenance for longer than expected',
  returned: 'Node %s is back from maintenance',
};

/** The verbs of Go's printf that make sense for a name. Any other % is text. */
const VERB = /%%|%(?:\[1\])?[svq]/g;

export function headline({ kind, node, policy, healthPolicy = '' }: Notice, messages: Receiver['messages']): string {
  const name = node ?? policy ?? healthPolicy;
  const template = messages?.[kind]?.trim() || STANDARD[kind];
  return template.replace(VERB, (verb) => (verb === '%%' ? '%' : verb.endsWith('q') ? `"${name}"` : name));
}
