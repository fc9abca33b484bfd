import type { KubeApi } from '../../kube/api.js';
import type { EventRecorder } from '../../kube/events.js';
import type { Environment } from '../context.js';
import type { ClusterView } from './cluster-view.js';

/** What the parts of the reboot controller share during one term. */
export interface Ports extends Environment {
  readonly api: KubeApi;
  readonly events: EventRecorder;
  readonly view: ClusterView;
}
