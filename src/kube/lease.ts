import type { V1LeaseSpec } from '@kubernetes/client-node';
import type { Json, KubeObject, Resource } from '../utils/kube-object.js';

export interface Lease extends KubeObject {
  readonly spec?: Json<V1LeaseSpec>;
}

export const leases: Resource<Lease> = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
};
