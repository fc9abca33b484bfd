import type { HealthPolicy } from '../../api/health-policy.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import type { Notice } from '../../decisions/notices/notice.js';
import type { CacheSource } from '../../kube/cache.js';
import { healthPolicySource } from '../health/sources.js';
import { policySource } from '../reboot/sources.js';

export type NotifyingPolicy = RebootPolicy | HealthPolicy;

/** A kind of policy that names receivers. */
export interface Audience {
  readonly source: CacheSource<NotifyingPolicy>;
  /** The member of a notice that names such a policy. */
  readonly member: keyof Pick<Notice, 'policy' | 'healthPolicy'>;
  /** Goes before the policy's name in metrics, since two kinds may use one name. */
  readonly prefix: string;
  readonly queue: string;
}

export const AUDIENCES: readonly Audience[] = [
  { source: policySource, member: 'policy', prefix: '', queue: 'receivers' },
  {
    source: healthPolicySource,
    member: 'healthPolicy',
    prefix: 'health/',
    queue: 'health-receivers',
  },
];
