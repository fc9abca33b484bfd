import { secrets } from '../../api/builtin.js';
import { remediations, remediationTemplates } from '../../api/fencing-vocabulary.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../api/install.js';
import { rebootPolicies } from '../../api/reboot-resources.js';
import type { Resource } from '../../utils/kube-object.js';
import type { Lab } from '../lab.js';
import { BMC_PASSWORD, IPMI_OPTIONS } from '../machine/bmc.js';
import type { Machine } from '../machine/machine.js';
import { budgetManifest, workloadManifest } from '../objects.js';
import { projectPath } from '../project.js';

export const RACKS: Readonly<Record<string, string>> = { 'node-1': 'r1', 'node-2': 'r2', 'node-3': 'r2' };
export const KERNEL = 'linux-image-generic';
export const RUNTIME = { config: '/etc/containerd/config.toml', unit: 'containerd.service' };
export const WEB_REPLICAS = 3;
export const DATABASE = 'db';
/** With so many, Kubernetes' evictions from one node queue behind its rate limit, as they do in a real cluster. */
export const DATABASE_REPLICAS = 30;
export const FENCE_TEMPLATE = { namespace, name: 'ipmi' };
/** How long a node may be silent and stay Ready. Kubernetes' own default is 50. */
export const GRACE_SECONDS = 20;
/** As a real kubelet does. */
export const RENEWAL_SECONDS = 10;
export const SILENCE_SECONDS = 15;

function manifest({ apiVersion, kind }: Resource, metadata: object, rest: object): object {
  return { apiVersion, kind, metadata, ...rest };
}

function fencingSpec(lab: Lab): object {
  const ports = [...lab.machines.values()].map(({ name, bmc }) => [name, String(bmc.port)] as const);
  return {
    agent: 'fence_ipmilan',
    sharedparameters: IPMI_OPTIONS,
    nodeparameters: { '--ipport': Object.fromEntries(ports) },
    sharedSecretName: 'bmc',
    remediationStrategy: 'OutOfServiceTaint',
  };
}

export function remediationManifest(lab: Lab, node: string): object {
  return manifest(remediations, { namespace, name: node }, { spec: fencingSpec(lab) });
}

export function healthPolicyManifest(paused = false): object {
  const spec = { paused, silence: { after: `${SILENCE_SECONDS}s` }, fenceTemplates: [FENCE_TEMPLATE] };
  return manifest(healthPolicies, { name: 'demo' }, { spec });
}

export function policyManifest(spec: object = {}): object {
  const rules = [{ files: [RUNTIME.config], actions: [{ type: 'Restart', unit: RUNTIME.unit }] }];
  return manifest(rebootPolicies, { name: 'demo' }, { spec: { maxUnavailable: 1, rules, ...spec } });
}

export function writeRuntimeConfig(lab: Lab, node: string, setting: string): void {
  lab.workspace.write(`machines/${node}${RUNTIME.config}`, `version = 2\n${setting}\n`);
}

/** What the machines have for a fence. */
type Hardware = 'bmc' | 'watchdog';

function addMachine(lab: Lab, name: string, rack: string, hardware: Hardware): Promise<Machine> {
  writeRuntimeConfig(lab, name, '');
  const agent = { args: ['--watch-path', RUNTIME.config, '--allow-unit', RUNTIME.unit] };
  return lab.addMachine(name, { labels: { rack }, agent, [hardware]: true, kubeletPort: true, bootMs: 1500 });
}

/** Three machines with agents, a controller, a web service and a database. */
export async function buildCluster(lab: Lab, hardware: Hardware): Promise<void> {
  await lab.kubectl(['create', '-f', projectPath('config/admission/agent-confinement.yaml')]);
  await Promise.all(Object.entries(RACKS).map(([name, rack]) => addMachine(lab, name, rack, hardware)));
  await lab.startController();
  const annotations = { 'lab.rekindle.dev/stop-seconds': '1' };
  await lab.apply(
    workloadManifest('Deployment', 'web', { replicas: WEB_REPLICAS, annotations }),
    budgetManifest('web', { maxUnavailable: 1 }),
    workloadManifest('StatefulSet', DATABASE, {
      replicas: DATABASE_REPLICAS,
      podManagementPolicy: 'Parallel',
      annotations,
    }),
  );
}

/** What a user sets up after the install: a template for the BMCs, a RebootPolicy and a HealthPolicy. */
export function configure(lab: Lab): Promise<void> {
  return lab.apply(
    manifest(secrets, { namespace, name: 'bmc' }, { stringData: { '--password': BMC_PASSWORD } }),
    manifest(remediationTemplates, FENCE_TEMPLATE, { spec: { template: { spec: fencingSpec(lab) } } }),
    policyManifest(),
    healthPolicyManifest(),
  );
}
