import type { V1PersistentVolumeClaimSpec, V1PersistentVolumeSpec } from '@kubernetes/client-node';
import type { Json, KubeObject, Resource } from '../utils/kube-object.js';
import type { LabelSelector } from './label-selector.js';

// What a drain reads besides the pods.

export interface DisruptionBudget extends KubeObject {
  readonly spec?: {
    readonly selector?: LabelSelector;
    readonly minAvailable?: number | string;
    readonly maxUnavailable?: number | string;
  };
  readonly status?: {
    readonly observedGeneration?: number;
    readonly disruptionsAllowed?: number;
    readonly currentHealthy?: number;
    readonly expectedPods?: number;
  };
}

export const disruptionBudgets: Resource<DisruptionBudget> = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
  namespaced: true,
};

export interface VolumeClaim extends KubeObject {
  readonly spec?: Json<V1PersistentVolumeClaimSpec>;
}

export const volumeClaims: Resource<VolumeClaim> = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  plural: 'persistentvolumeclaims',
  namespaced: true,
};

export interface PersistentVolume extends KubeObject {
  readonly spec?: Json<V1PersistentVolumeSpec>;
}

export const persistentVolumes: Resource<PersistentVolume> = {
  apiVersion: 'v1',
  kind: 'PersistentVolume',
  plural: 'persistentvolumes',
  namespaced: false,
};
