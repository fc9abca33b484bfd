import type { V1PodSpec } from '@kubernetes/client-node';
import type { Json } from '../utils/kube-object.js';
import { toSecondTimestamp } from '../utils/timestamp.js';
import { LOOPBACK } from './ports.js';

type Labels = Readonly<Record<string, string>>;

export interface NodeOptions {
  readonly labels?: Labels;
  readonly annotations?: Labels;
  readonly systemUUID?: string;
}

export interface PodOptions {
  /** Default: `default`. */
  readonly namespace?: string;
  /** Binds it to this node, with no scheduler. */
  readonly node?: string;
  /** Besides `app: <name>`. */
  readonly labels?: Labels;
  readonly annotations?: Labels;
  readonly spec?: Json<Partial<V1PodSpec>>;
}

export interface WorkloadOptions extends PodOptions {
  readonly replicas?: number;
  /** Only for a StatefulSet. */
  readonly podManagementPolicy?: 'OrderedReady' | 'Parallel';
}

interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string } & NodeOptions;
  readonly spec: object;
}

export type ReadyStatus = 'True' | 'False' | 'Unknown';

export function readyConditions(status: ReadyStatus): readonly { type: string; status: ReadyStatus }[] {
  const now = toSecondTimestamp(Date.now());
  const reason = { True: 'KubeletReady', False: 'KubeletNotReady', Unknown: 'NodeStatusUnknown' }[status];
  const condition = { type: 'Ready', status, reason, lastHeartbeatTime: now, lastTransitionTime: now };
  return [condition];
}

interface KubeletReport {
  readonly bootId: string;
  readonly ready: ReadyStatus;
  readonly kernel?: string;
  readonly port?: number;
}

export function nodeManifest(
  name: string,
  { labels, annotations, systemUUID }: NodeOptions,
  { bootId, ready, kernel, port }: KubeletReport,
): Manifest & { readonly status: object } {
  const capacity = { cpu: '16', memory: '64Gi', pods: '250' };
  const endpoint = port !== undefined && {
    addresses: [{ type: 'InternalIP', address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: { 'kubernetes.io/hostname': name.slice(0, 63), 'kubernetes.io/os': 'linux', ...labels },
      annotations: { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true', ...annotations },
    },
    spec: {},
    status: {
      capacity,
      allocatable: capacity,
      conditions: readyConditions(ready),
      nodeInfo: { bootID: bootId, kernelVersion: kernel, systemUUID },
      ...endpoint,
    },
  };
}

function podTemplate(name: string, options: PodOptions): { metadata: NodeOptions; spec: object } {
  return {
    metadata: { labels: { app: name, ...options.labels }, annotations: options.annotations },
    spec: { nodeName: options.node, containers: [{ name: 'main', image: 'registry.invalid/app' }], ...options.spec },
  };
}

export function podManifest(name: string, options: PodOptions = {}): Manifest {
  const { metadata, spec } = podTemplate(name, options);
  const { namespace = 'default' } = options;
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, ...metadata }, spec };
}

export function workloadManifest(
  kind: 'Deployment' | 'StatefulSet' | 'DaemonSet',
  name: string,
  options: WorkloadOptions = {},
): Manifest {
  const { namespace = 'default', replicas = 1, podManagementPolicy } = options;
  const ofKind = {
    Deployment: { replicas },
    StatefulSet: { replicas, serviceName: name, podManagementPolicy },
    DaemonSet: {},
  }[kind];
  const spec = { ...ofKind, selector: { matchLabels: { app: name } }, template: podTemplate(name, options) };
  return { apiVersion: 'apps/v1', kind, metadata: { name, namespace }, spec };
}

/** A PodDisruptionBudget for the pods labelled `app: <name>`. */
export function budgetManifest(
  name: string,
  limit: { readonly minAvailable: number } | { readonly maxUnavailable: number },
): Manifest {
  const spec = { ...limit, selector: { matchLabels: { app: name } } };
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name, namespace: 'default' }, spec };
}
