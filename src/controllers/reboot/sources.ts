import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import type { CacheSource } from '../../kube/cache.js';

export const nodeRebootSource: CacheSource<NodeReboot> = { resource: nodeReboots };
export const policySource: CacheSource<RebootPolicy> = { resource: rebootPolicies };
