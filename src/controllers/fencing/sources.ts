import { remediations, remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { CacheSource } from '../../kube/cache.js';
import { keepingManagersOf } from '../../kube/managed-fields.js';

export const remediationSource: CacheSource<Remediation> = { resource: remediations, trim: keepingManagersOf('agent') };
export const templateSource: CacheSource<RemediationTemplate> = { resource: remediationTemplates };
