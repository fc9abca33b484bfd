import type { KubeObject, Resource } from '../utils/kube-object.js';

const apiVersion = 'admissionregistration.k8s.io/v1';

export interface AdmissionBinding extends KubeObject {
  readonly spec?: { readonly policyName?: string; readonly validationActions?: readonly string[] };
}

export const admissionPolicies: Resource = {
  apiVersion,
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  namespaced: false,
};

export const admissionBindings: Resource<AdmissionBinding> = {
  apiVersion,
  kind: 'ValidatingAdmissionPolicyBinding',
  plural: 'validatingadmissionpolicybindings',
  namespaced: false,
};
