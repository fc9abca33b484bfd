import { remediations } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import type { CacheSource } from '../../kube/cache.js';

export const remediationSource: CacheSource<Remediation> = { resource: remediations };
