import { LEADER_LEASE } from '../../../src/api/install.js';
import type { Lease } from '../../../src/kube/lease.js';
import { SECOND } from '../../../src/utils/duration.js';
import { mergePatch } from '../../../src/utils/merge-patch.js';
import { truncate } from '../../../src/utils/text.js';
import type { Revision } from '../safety/history.js';
import { START } from './event-loop.js';

const NOISE = new Set([
  'resourceVersion',
  'conditions',
  'creationTimestamp',
  'generation',
  'stepSince',
  'managedFields',
  'tolerations',
]);

function brief(value: object): string {
  const text = JSON.stringify(value, (key, member: unknown) => {
    if (key === 'conditions' && Array.isArray(member)) {
      return (member as { type: string; status: string }[]).map(({ type, status }) => `${type}=${status}`).join(' ');
    }
    if (key === 'history' && Array.isArray(member)) return member.at(-1) as unknown;
    return NOISE.has(key) ? undefined : member;
  });
  const plain = text.replace(/"metadata":\{\},?|\\?"/g, '');
  return truncate(
    plain.replace(/2026-01-05T[\d:.]+Z/g, (time) => `@${(Date.parse(time) - START) / SECOND}`),
    1200,
  );
}

function isHeartbeat({ resource, metadata, now, before }: Revision<Lease>): boolean {
  if (resource.kind !== 'Lease') return false;
  return metadata.name === LEADER_LEASE
    ? now?.spec?.holderIdentity === before?.spec?.holderIdentity
    : metadata.namespace === 'kube-node-lease';
}

/** What happened in one run, for people. Times are seconds since its start. */
export class Trace {
  readonly lines: string[] = [];

  add(at: number, who: string, what: string, details?: object): void {
    const time = ((at - START) / SECOND).toFixed(3).padStart(9);
    this.lines.push(`${time} ${who.slice(0, 15).padEnd(15)} ${what}${details ? ` ${brief(details)}` : ''}`);
  }

  addChange(revision: Revision): void {
    const { resource, key, at, author, now, before } = revision;
    // Each event is in the log as well.
    if (resource.kind === 'Event' || isHeartbeat(revision)) return;
    const verb = now ? (before ? 'changes' : 'creates') : 'removes';
    this.add(at, author.name, `${verb} ${resource.kind} ${key}`, now && mergePatch(before ?? {}, now));
  }
}
