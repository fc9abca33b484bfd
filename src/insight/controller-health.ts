import { DEFAULT_NAMESPACE } from '../api/install.js';
import { scaleBackArgs } from '../api/scaled-from.js';
import { MINUTE } from '../utils/duration.js';
import type { KubeObject } from '../utils/kube-object.js';
import { parseTimestamp } from '../utils/timestamp.js';
import { roughly } from './wording.js';

// Well above the Lease's own duration, since this machine's clock is compared with the controller's.
const SILENCE_MS = MINUTE;

export interface LeaderLease extends KubeObject {
  readonly spec?: { readonly renewTime?: string };
  /** Set if a cleanup has scaled its controller to 0 and has not finished: the replicas that the controller had. */
  readonly scaledFrom?: number;
}

/** What to tell people if a cleanup has left the controller stopped. */
export function stoppedByCleanup(found: readonly LeaderLease[]): { message: string; advice: string } | undefined {
  const { metadata, scaledFrom } = found.find((lease) => lease.scaledFrom !== undefined) ?? {};
  if (scaledFrom === undefined) return undefined;
  const args = scaleBackArgs(metadata?.namespace ?? DEFAULT_NAMESPACE, scaledFrom);
  return {
    message: 'A cleanup has scaled the controller to 0 and has not finished, so nothing is rebooted or fenced.',
    advice: `To finish it, run "rekindle cleanup --stop-controller". To keep rekindle, run: kubectl ${args.join(' ')}`,
  };
}

/** With no Lease there is no warning: the controller may run without leader election. */
export function controllerWarning(found: readonly LeaderLease[], now: number): string | undefined {
  if (found.length === 0) return undefined;
  const stopped = stoppedByCleanup(found);
  if (stopped) return `${stopped.message} ${stopped.advice}`;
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
