import { remediations, remediationTemplates } from '../../../src/api/fencing-vocabulary.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import { disruptionRecords } from '../../../src/api/record-vocabulary.js';
import { events } from '../../../src/kube/events.js';
import type { Resource } from '../../../src/utils/kube-object.js';
import type { Evidence } from './evidence.js';

const WRITTEN_BY_US: readonly Resource[] = [remediations, remediationTemplates, nodeReboots, disruptionRecords, events];

type Members = Readonly<Record<string, unknown>> | undefined;

/** It skips each part that `value` shares with `before`, which has been searched already. */
function holds(value: unknown, secret: string, before?: unknown): boolean {
  if (value === before) return false;
  if (typeof value === 'string') return value.length >= secret.length && value.includes(secret);
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => holds(item, secret));
  for (const key of Object.keys(value)) {
    if (holds((value as Members)?.[key], secret, (before as Members)?.[key])) return true;
  }
  return false;
}

/** S7. It searches the objects that we write, and gives a function that searches anything else. */
export function guardSecret(evidence: Evidence, secret: string): (where: string, value: unknown) => void {
  const search = (where: string, value: unknown, before?: unknown): void => {
    if (holds(value, secret, before)) evidence.violate('S7', `the password is in ${where}`);
  };
  for (const resource of WRITTEN_BY_US) {
    evidence.store.listen(resource, ({ key, now, before }) => search(`${resource.kind} ${key}`, now, before));
  }
  return search;
}
