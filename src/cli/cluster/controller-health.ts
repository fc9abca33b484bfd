import { DEFAULT_NAMESPACE, LEADER_LEASE } from '../../api/install.js';
import type { KubeApi } from '../../kube/api.js';
import { type Lease, leases } from '../../kube/lease.js';
import { MINUTE } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { roughly } from '../terminal/wording.js';
import { listIfAllowed } from './session.js';

// Well above the Lease's own duration, since this machine's clock is compared with the controller's.
const SILENCE_MS = MINUTE;

export async function leaderLeases(api: KubeApi): Promise<Lease[]> {
  const query = { fieldSelector: `metadata.name=${LEADER_LEASE}` };
  // Looking in all namespaces makes the API server go through the Lease of every node.
  const usual = await listIfAllowed(api, leases, { ...query, namespace: DEFAULT_NAMESPACE });
  return usual?.length ? usual : ((await listIfAllowed(api, leases, query)) ?? []);
}

/** With no Lease there is no warning: the controller may run without leader election. */
export function controllerWarning(found: readonly Lease[], now: number): string | undefined {
  if (found.length === 0) return undefined;
  const renewals = found.map(
    ({ spec, metadata }) => parseTimestamp(spec?.renewTime ?? metadata.creationTimestamp) ?? 0,
  );
  const silence = now - Math.max(...renewals);
  if (silence <= SILENCE_MS) return undefined;
  return (
    `No controller has renewed its leader Lease for ${roughly(silence)}, so this may be out of date and nothing ` +
    `moves. Look at its pods in namespace ${found[0]?.metadata.namespace ?? DEFAULT_NAMESPACE}.`
  );
}
