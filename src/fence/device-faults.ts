import type { Fault } from '../api/fault.js';
import type { DeviceSpec } from '../api/remediation.js';
import { isObjectName } from '../utils/kube-object.js';

const MAX_OPTIONS = 100;

export function secretNameFaults(field: string, name: string | undefined): Fault[] {
  const isValid = !name || isObjectName(name);
  return isValid ? [] : [{ path: field, message: 'must be the name of a Secret in this namespace' }];
}

export function sizeFaults({ sharedparameters = {}, nodeparameters = {} }: DeviceSpec, field: string): Fault[] {
  const count = Object.keys(sharedparameters).length + Object.keys(nodeparameters).length;
  return count > MAX_OPTIONS ? [{ path: field, message: `has more than ${MAX_OPTIONS} options` }] : [];
}
