import { z } from 'zod';
import { LOG_LEVELS } from '../../src/utils/logger.js';

const text = z.string();
const texts = z.array(text);
const textMap = z.record(text, text);
/** A piece of a Kubernetes object, which the API server checks. */
const piece = z.looseObject({});
const pieces = z.array(piece);
const toggle = { enabled: z.boolean() };
const dnsLabel = text.regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
const durationOrZero = text.regex(/^(([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h|d))+)?$/);
const duration = durationOrZero.regex(/^$|[1-9]/);
const limit = z.int().min(0).max(999_999);
const hostPath = text.regex(/^\//);

/** Every key may be left out, and no other may be added. */
const section = (shape: z.ZodRawShape): z.ZodType => z.strictObject(shape).partial();

const image = {
  repository: text,
  // An unquoted tag such as 1.10 would be read as 1.1.
  tag: text,
  digest: text.regex(/^(sha256:[0-9a-f]{64})?$/),
  pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
};

const pod = {
  logLevel: z.enum(LOG_LEVELS),
  priorityClassName: text,
  nodeSelector: textMap,
  affinity: piece,
  tolerations: pieces,
  resources: section({ requests: piece, limits: piece, claims: pieces }),
  podLabels: textMap,
  podAnnotations: textMap,
  extraArgs: texts,
  extraEnv: pieces,
  extraVolumes: pieces,
  extraVolumeMounts: pieces,
};

const agent = {
  ...pod,
  image: section(image),
  period: duration,
  rebootSentinel: text.regex(/^(\/.*)?$/),
  rebootSentinelCommand: text,
  rebootMethod: z.enum(['command', 'signal']),
  rebootCommand: text,
  rebootSignal: z.int().min(1).max(64),
  watchPaths: z.array(hostPath),
  allowUnits: texts,
  needrestart: z.boolean(),
  ignoreInhibitors: z.boolean(),
  watchdog: section({
    // The agent looks for the kernel's log beside it.
    device: text.regex(/^(\/dev\/[-\w]+)?$/),
    timeout: duration,
    inVm: z.boolean(),
    witness: z.boolean(),
  }),
  stateDir: hostPath,
};

export const chartValues = section({
  // Helm hands these to every subchart, and a parent chart switches us on and off with `enabled`.
  global: piece,
  ...toggle,
  image: section(image),
  imagePullSecrets: z.array(z.strictObject({ name: text })),
  crds: section({ install: z.boolean() }),
  secretNamespaces: z.array(dnsLabel),
  controller: section({
    ...pod,
    replicas: z.int().min(0),
    dryRun: z.boolean(),
    allowDrain: z.boolean(),
    allowSurge: z.boolean(),
    maxConcurrentFences: limit,
    maxFencesPerNode: limit,
    maxFencesPerNodePeriod: duration,
    maxFenceProcesses: limit,
    recordRetention: durationOrZero,
    maxRecords: limit,
    witnessTopologyKey: text.regex(/^[-\w./]*$/),
    kuredDaemonSet: text.regex(/^([-a-z0-9]+\/[-.a-z0-9]+)?$/),
    allowFenceOptions: texts,
    serviceAccountAnnotations: textMap,
  }),
  // The name of a pool's DaemonSet, which begins with ours, is also the value of a label.
  agent: section({ ...toggle, ...agent, pools: z.record(dnsLabel.max(40), section(agent)) }),
  webhook: section({
    ...toggle,
    certManager: section({ ...toggle, issuerRef: section({ name: text, kind: text, group: text }) }),
  }),
  fleetLock: section({
    ...toggle,
    rebootTimeout: duration,
    acceptPodCIDRs: z.boolean(),
    service: section({
      type: z.enum(['ClusterIP', 'NodePort', 'LoadBalancer']),
      clusterIP: text.regex(/^[0-9a-fA-F.:]*$/),
      nodePort: z.int().min(0).max(65_535),
      annotations: textMap,
    }),
  }),
  serviceMonitor: section({ ...toggle, interval: duration, labels: textMap }),
  alerts: section({ ...toggle, labels: textMap }),
  dashboard: section({ ...toggle, labels: textMap }),
  networkPolicy: section({ ...toggle, metricsFrom: pieces, fleetLockFrom: pieces, controllerEgress: pieces }),
  openshift: section(toggle),
  cleanup: section(toggle),
});

export function chartValuesSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(chartValues, { target: 'draft-7' }), undefined, 2)}\n`;
}
