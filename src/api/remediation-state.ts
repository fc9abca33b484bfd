import type { OwnerReference } from '../utils/kube-object.js';
import { findCondition } from './conditions.js';
import { FencingAnnotation, FencingCondition, MACHINE_GROUPS } from './fencing-vocabulary.js';
import type { Remediation } from './remediation.js';

export function machineOwner({ metadata }: Remediation): OwnerReference | undefined {
  const groups = Object.values(MACHINE_GROUPS);
  return metadata.ownerReferences?.find(
    ({ kind, apiVersion }) => kind === 'Machine' && groups.some((group) => apiVersion.startsWith(`${group}/`)),
  );
}

/** Undefined while only the owning Machine can tell, and if the remediation leads to no Node of this cluster. */
export function targetNodeName(remediation: Remediation): string | undefined {
  if (remediation.status?.fencing) return remediation.status.fencing.nodeName;
  const annotated = remediation.metadata.annotations?.[FencingAnnotation.nodeName];
  if (annotated !== undefined) return annotated || undefined;
  return machineOwner(remediation) ? undefined : remediation.metadata.name;
}

export function hasPurpose({ metadata }: Remediation, purpose: 'Drill' | 'PowerOn'): boolean {
  return metadata.annotations?.[FencingAnnotation.purpose] === purpose;
}

/** Deleted, or given up by NodeHealthCheck. */
function isStopped({ metadata }: Remediation): boolean {
  return metadata.deletionTimestamp !== undefined || metadata.annotations?.[FencingAnnotation.timedOut] !== undefined;
}

/** Still to be fenced, being fenced, or still owed a power-on. */
export function isUnfinished(remediation: Remediation): boolean {
  const { fencing, conditions } = remediation.status ?? {};
  if (fencing) return fencing.phase !== 'Finished';
  const succeeded = findCondition(conditions, FencingCondition.succeeded)?.status ?? 'Unknown';
  return succeeded === 'Unknown' && !isStopped(remediation);
}

/** We may have switched the machine off for a reboot and have not seen it on since. Action `off` does not count. */
export function mayBeOff(remediation: Remediation): boolean {
  const switched = remediation.status?.fencing?.switched ?? [];
  return switched.some(({ restore }) => restore === 'Owed' || restore === 'Abandoned');
}
