import { retryPolicyOf } from '../../api/fencing-spec.js';
import { FAR_NAMESPACES } from '../../api/fencing-vocabulary.js';
import { isQuorumMember } from '../../api/node.js';
import type { Facts, Recent, Settings } from '../../decisions/fencing/facts.js';
import { concernsCluster } from '../../decisions/fencing/pending.js';
import type { State } from '../../decisions/fencing/state.js';
import type { Objects } from './objects.js';
import type { Tracked } from './remediation-index.js';
import type { Services } from './services.js';
import type { Sessions } from './sessions.js';

/** What one run of the reconciler works with. */
export interface Run {
  readonly services: Services;
  readonly tracked: Tracked;
  readonly objects: Objects;
  readonly sessions: Sessions;
  /** Aborts when the fence is to stop, and with the term. */
  readonly signal: AbortSignal;
}

export function settingsOf({ settings, namespace, nodeName, dryRun }: Services): Settings {
  const farNamespaces = [...FAR_NAMESPACES, namespace, ...(settings.farNamespaces ?? [])];
  return { brakes: settings.brakes, farNamespaces, controllerNode: nodeName, dryRun };
}

/** Gathers the facts, with no request. */
export function observe({ services, tracked, objects }: Run, state: State, recent: Recent): Facts {
  const { clock, index, nodes } = services;
  const { remediation, taintError } = objects;
  const [node, settings] = [objects.nodeOf(state), settingsOf(services)];
  return {
    ...{ now: clock.now(), monotonic: clock.monotonic(), policy: retryPolicyOf(remediation.spec), settings },
    ...{ remediation, state, node, taintError, memory: tracked.memory, recent },
    peers: index.peersOf(tracked, state.nodeName ?? ''),
    othersDeletedAt: index.lastPodDeletionOfOthers(remediation),
    cluster: concernsCluster(state, node, settings)
      ? { peers: index.peersOf(tracked), members: [...nodes.values()].filter(isQuorumMember) }
      : undefined,
  };
}
