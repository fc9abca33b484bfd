import { DEFAULT_NAMESPACE } from '../api/install.js';
import { MINUTE } from '../utils/duration.js';
import type { KubeObject } from '../utils/kube-object.js';
import { parseTimestamp } from '../utils/timestamp.js';
import { roughly } from './wording.js';

// Well above the Lease's own duration, since this machine's clock is compared with the controller's.
const SILENCE_MS = MINUTE;

export interface LeaderLease extends KubeObject {
  readonly spec?: { readonly renewTime?: string };
}

/** With no Lease there is no warning: the controller may run without leader election. */
export function controllerWarning(found: readonly LeaderLease[], now: number): string | undefined {
  if (found.length === 0) return undefined;
  const renewals = found.map(
    ({ spec, metadata }) => parseTimestamp(spec?.renewTime ?? metadata.creationTimestamp) ?? 0,
  );
  const silence = now - Math.max(...renewals);
  if (silence <= SILENCE_MS) return undefined;
  return (
    `No controller has renewed its leader Lease for ${roughly(silence)}, so nothing moves, and this may be out of ` +
    `date. Look at the controller's pods in namespace ${found[0]?.metadata.namespace ?? DEFAULT_NAMESPACE}.`
  );
}
