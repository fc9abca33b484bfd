import type { Fault } from '../../api/fault.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import { remediationKind, remediationTemplateKind } from '../../api/remediation-kinds.js';
import { checkAlone, type ObjectCheck } from '../../decisions/validation/object-check.js';
import { checkRemediationSpec, type SpecCheckOptions } from '../../fence/spec-check.js';
import { isRecord } from '../../utils/merge-patch.js';

async function fencingFaults({ kind, sound }: ObjectCheck, options: SpecCheckOptions): Promise<readonly Fault[]> {
  if (!isRecord(sound) || (kind !== remediationKind && kind !== remediationTemplateKind)) return [];
  const object: unknown = sound;
  const [path, spec] =
    kind === remediationKind
      ? ['spec', (object as Remediation).spec]
      : ['spec.template.spec', (object as RemediationTemplate).spec?.template.spec];
  return spec ? checkRemediationSpec(spec, { ...options, path }) : [{ path, message: 'is required' }];
}

/** All that the API server and the webhook would refuse, as far as it can be known without a cluster. */
export async function checkObject(object: unknown, options: SpecCheckOptions = {}): Promise<ObjectCheck> {
  const check = checkAlone(object);
  const faults = await fencingFaults(check, options);
  return faults.length > 0 ? checkAlone(object, faults) : check;
}
