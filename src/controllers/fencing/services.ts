import type { NodeReboot } from '../../api/node-reboot.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { Brakes } from '../../decisions/fencing/facts.js';
import type { Cache } from '../../kube/cache.js';
import type { SharedReads } from '../../utils/shared-reads.js';
import type { Environment, Leading } from '../context.js';
import type { DeviceSettings, SecretReading } from '../device-resolver.js';
import type { HealthWatch } from '../health/health-watch.js';
import type { MachineRecords } from '../machine-records.js';
import type { RecordWriter } from '../records/writer.js';
import type { AddressSurveys } from './address-survey.js';
import type { FarLeases } from './far-leases.js';
import type { FencingMetrics } from './metrics.js';
import type { RecentFences } from './recent-fences.js';
import type { RemediationIndex } from './remediation-index.js';

export interface FencingSettings extends DeviceSettings {
  readonly brakes: Brakes;
  /** It knows the nodes' silences while there is a HealthPolicy. */
  readonly watch?: Pick<HealthWatch, 'heartbeatOf'>;
  readonly records?: RecordWriter;
  /** From `--far-namespace`. */
  readonly farNamespaces?: readonly string[];
}

/** What the parts of fencing share for one term. */
export interface Services extends Environment, Pick<Leading, 'term' | 'api' | 'events' | 'nodes'> {
  readonly settings: FencingSettings;
  readonly metrics: FencingMetrics;
  readonly remediations: Cache<Remediation>;
  /** For what their device checks have found. A fence does not depend on their being listed. */
  readonly templates: Cache<RemediationTemplate>;
  /** For their drills. A fence does not depend on their being listed either. */
  readonly nodeReboots: Cache<NodeReboot>;
  readonly machines: MachineRecords;
  readonly secretReads: SharedReads<SecretReading>;
  readonly surveys: AddressSurveys;
  readonly index: RemediationIndex;
  readonly farLeases: FarLeases;
  readonly recentFences: RecentFences;
  /** Queues the remediations that may have waited for one of this node. */
  readonly wakeOthers: (nodeName: string | undefined, exceptUid: string) => void;
}
