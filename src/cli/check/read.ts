import { admissionBindings, admissionPolicies } from '../../api/admission.js';
import { nodes } from '../../api/builtin.js';
import { remediations, remediationTemplates } from '../../api/fencing-vocabulary.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import { AGENT_NAME, LEADER_LEASE } from '../../api/install.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import { trimNode } from '../../api/node.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { WEBHOOK_CONFIGURATION, webhookConfigurations } from '../../api/webhook.js';
import { disruptionBudgets } from '../../api/workloads.js';
import { type ClusterVersion, parseClusterVersion } from '../../decisions/cluster-version.js';
import type { Sources } from '../../insight/checks/check.js';
import type { ReadFailure, Readings } from '../../insight/checks/coverage.js';
import { trimRecord } from '../../insight/overview.js';
import type { Query } from '../../kube/api.js';
import { hasStatus, isNotFound } from '../../kube/api-error.js';
import { withoutManagedFields } from '../../kube/cache.js';
import { leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { messageOf } from '../../utils/errors.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { leaderLeases } from '../cluster/leader-leases.js';
import { listIfDefined, type Session } from '../cluster/session.js';

interface Reader<T> {
  readonly what: string;
  readonly read: (session: Session) => Promise<T>;
}

const named = (name: string): Query => ({ fieldSelector: `metadata.name=${name}` });

function listOf<T extends KubeObject>(
  resource: Resource<T>,
  { trim = withoutManagedFields, query }: { trim?: (object: T) => T; query?: Query } = {},
): Reader<T[]> {
  return { what: resource.plural, read: ({ api }) => list(api, resource, query, { trim }) };
}

/** For a kind that an older Kubernetes does not have. */
function oursIfDefined<T extends KubeObject>(resource: Resource<T>): Reader<T[]> {
  return { what: resource.plural, read: ({ api }) => listIfDefined(api, resource, named(AGENT_NAME)) };
}

/** `leaderLeases` takes a refusal for "none", which here would pass for an answer. */
async function readLeaders(session: Session): Promise<Sources['leaders']> {
  const found = await leaderLeases(session);
  return found.length > 0 ? found : list(session.api, leases, named(LEADER_LEASE));
}

async function readVersion({ api }: Session): Promise<ClusterVersion> {
  const version = parseClusterVersion(await api.version());
  if (!version) throw new Error('the API server names no version');
  return version;
}

const READERS: { readonly [Source in keyof Sources]: Reader<Sources[Source]> } = {
  nodes: listOf(nodes, { trim: trimNode }),
  records: listOf(nodeReboots, { trim: trimRecord }),
  policies: listOf(rebootPolicies),
  healthPolicies: listOf(healthPolicies),
  maintenanceRequests: listOf(maintenanceRequests),
  remediations: listOf(remediations),
  templates: listOf(remediationTemplates),
  disruptionBudgets: listOf(disruptionBudgets),
  leaders: { what: leases.plural, read: readLeaders },
  version: { what: '/version', read: readVersion },
  admissionPolicies: oursIfDefined(admissionPolicies),
  admissionBindings: oursIfDefined(admissionBindings),
  webhooks: listOf(webhookConfigurations, { query: named(WEBHOOK_CONFIGURATION) }),
};

function failureOf(error: unknown, what: string): ReadFailure {
  if (hasStatus(error, 403)) return { cause: 'Forbidden', detail: what };
  return isNotFound(error) ? { cause: 'NotInstalled', detail: what } : { cause: 'Error', detail: messageOf(error) };
}

/** One source that cannot be read does not stop the others. With no cluster or no login, it throws. */
export async function readSources(session: Session): Promise<Readings> {
  await session.api.listPage(nodes, { limit: 1 }).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  const sources: Record<string, unknown> = {};
  const readers: [string, Reader<unknown>][] = Object.entries(READERS);
  const errors = await Promise.all(
    readers.map(async ([source, { what, read }]) => {
      try {
        sources[source] = await read(session);
        return [];
      } catch (error) {
        return [[source, failureOf(error, what)] as const];
      }
    }),
  );
  return { sources, failures: Object.fromEntries(errors.flat()) };
}
