import type { Remediation } from '../../api/remediation.js';
import type { Cache } from '../../kube/cache.js';
import type { Environment, Leading } from '../context.js';
import type { Ledger } from './ledger.js';
import type { FencingMetrics } from './metrics.js';
import type { RecentFences } from './recent-fences.js';
import type { RightOfWay } from './right-of-way.js';
import type { FencingSettings } from './settings.js';

/** What the parts of fencing share for one term. */
export interface Services extends Environment, Pick<Leading, 'term' | 'api' | 'events' | 'nodes'> {
  readonly settings: FencingSettings;
  readonly metrics: FencingMetrics;
  readonly remediations: Cache<Remediation>;
  readonly ledger: Ledger;
  readonly rightOfWay: RightOfWay;
  readonly recentFences: RecentFences;
  /** Has the remediations that may have waited for one of this node looked at again. */
  readonly wakeOthers: (nodeName: string | undefined, exceptUid: string) => void;
}
