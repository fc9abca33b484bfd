import type { KubeApi } from '../../kube/api.js';
import type { EventRecorder } from '../../kube/events.js';
import type { Environment } from '../context.js';
import type { NodeRecords } from '../records/node-records.js';
import type { ClusterView } from './cluster-view.js';
import type { FleetIndex } from './fleet-index.js';
import type { KuredWatcher } from './kured.js';
import type { Prometheus } from './prometheus.js';
import type { StageIndex } from './stage-index.js';
import type { Subscriptions } from './subscriptions.js';
import type { SurgeLoop } from './surge-loop.js';

/** What the parts of the reboot controller share during one term. */
export interface Ports extends Environment {
  readonly api: KubeApi;
  readonly events: EventRecorder;
  readonly view: ClusterView;
  readonly index: FleetIndex;
  readonly stageIndex: StageIndex;
  readonly subscriptions: Subscriptions;
  readonly surges: SurgeLoop;
  readonly cannotDrain?: boolean;
  readonly records?: NodeRecords;
  readonly kured: KuredWatcher;
  readonly prometheus: Prometheus;
}
