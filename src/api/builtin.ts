import type {
  V1NodeCondition,
  V1NodeSpec,
  V1NodeStatus,
  V1NodeSystemInfo,
  V1PodSpec,
  V1PodStatus,
  V1Taint,
  V1Toleration,
  V1VolumeAttachmentSpec,
} from '@kubernetes/client-node';
import type { Json, KubeObject, Resource } from '../utils/kube-object.js';
import type { LabelSelector } from './label-selector.js';

export type Taint = Json<V1Taint>;
export type Toleration = Json<V1Toleration>;
export type NodeCondition = Json<V1NodeCondition>;

/** The part of a Node that we use. */
export interface Node extends KubeObject {
  readonly spec?: Json<Pick<V1NodeSpec, 'taints' | 'unschedulable' | 'providerID' | 'podCIDRs'>>;
  readonly status?: Json<
    Pick<V1NodeStatus, 'conditions' | 'volumesInUse' | 'addresses' | 'daemonEndpoints'> & {
      nodeInfo?: Partial<V1NodeSystemInfo>;
    }
  >;
}

export interface Pod extends KubeObject {
  readonly spec?: Json<Partial<V1PodSpec>>;
  readonly status?: Json<V1PodStatus>;
}

export interface Secret extends KubeObject {
  /** Values are base64. */
  readonly data?: Readonly<Record<string, string>>;
}

export interface VolumeAttachment extends KubeObject {
  readonly spec: Json<V1VolumeAttachmentSpec>;
}

export const nodes: Resource<Node> = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };
export const pods: Resource<Pod> = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
export const secrets: Resource<Secret> = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
export const namespaces: Resource = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false };
export const daemonSets: Resource = {
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  plural: 'daemonsets',
  namespaced: true,
};
export const volumeAttachments: Resource<VolumeAttachment> = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'VolumeAttachment',
  plural: 'volumeattachments',
  namespaced: false,
};

export interface ConfigMap extends KubeObject {
  readonly data?: Readonly<Record<string, string>>;
}

export const configMaps: Resource<ConfigMap> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};

export interface Deployment extends KubeObject {
  readonly spec?: {
    readonly replicas?: number;
    readonly selector?: LabelSelector;
    readonly strategy?: { readonly type?: string; readonly rollingUpdate?: { readonly maxSurge?: number | string } };
    readonly template?: Pick<Pod, 'spec'>;
  };
  readonly status?: {
    readonly observedGeneration?: number;
    readonly replicas?: number;
    readonly updatedReplicas?: number;
  };
}

export const deployments: Resource<Deployment> = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
};
