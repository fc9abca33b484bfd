import { expect } from '@jest/globals';
import type { Lab } from '../../../src/lab/lab.js';

/** Makes admission refuse the updates of one Node for which `expression` is false, as it is after `probe`. */
export async function refuseNodeUpdates(lab: Lab, name: string, expression: string, probe: object) {
  const common = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  const nodes = { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['nodes'] };
  const matchConstraints = { resourceRules: [{ ...nodes, resourceNames: [name] }] };
  const validations = [{ expression, message: 'not today' }];
  await lab.apply(
    { ...common, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints, validations } },
    { ...common, kind: 'ValidatingAdmissionPolicyBinding', spec: { policyName: name, validationActions: ['Deny'] } },
  );
  const patch = ['patch', 'node', name, '--dry-run=server', '-p', JSON.stringify(probe)];
  await lab.eventually(() => expect(lab.kubectl(patch)).rejects.toThrow('not today'));
  return { lift: () => lab.kubectl(['delete', 'validatingadmissionpolicybinding', name]) };
}
