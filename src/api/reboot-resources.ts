import type { Resource } from '../utils/kube-object.js';
import type { NodeReboot } from './node-reboot.js';
import type { RebootPolicy } from './reboot-policy.js';

// Apart from the schemas, so that the agent can use these without loading zod.

const apiVersion = 'rekindle.dev/v1alpha1';

export const rebootPolicies: Resource<RebootPolicy> = {
  apiVersion,
  kind: 'RebootPolicy',
  plural: 'rebootpolicies',
  namespaced: false,
};
export const nodeReboots: Resource<NodeReboot> = {
  apiVersion,
  kind: 'NodeReboot',
  plural: 'nodereboots',
  namespaced: false,
};
