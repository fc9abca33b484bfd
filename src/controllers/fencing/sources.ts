import { remediations, remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { CacheSource } from '../../kube/cache.js';

export const remediationSource: CacheSource<Remediation> = { resource: remediations };
export const templateSource: CacheSource<RemediationTemplate> = { resource: remediationTemplates };
