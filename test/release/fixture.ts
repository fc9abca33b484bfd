import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import YAML from 'yaml';
import type { Node } from '../../src/api/builtin.js';
import type { NodeReboot } from '../../src/api/node-reboot.js';
import type { RebootPolicy } from '../../src/api/reboot-policy.js';
import type { Remediation, RemediationTemplate } from '../../src/api/remediation.js';
import type { Lab } from '../../src/lab/lab.js';
import type { Machine, MachineEvent } from '../../src/lab/machine/machine.js';
import { projectPath } from '../../src/lab/project.js';
import type { KubeObject } from '../../src/utils/kube-object.js';
import { Outlet, scriptedAgent } from '../support/scripted-fence-agent.js';

// The names in this folder are spelt out and not imported: a rename in the product must fail these tests.
export const NAMESPACE = 'rekindle-system';
export const RECENT_FENCES = { namespace: NAMESPACE, name: 'rekindle-recent-fences' };
export const CONTROLLER_FLAGS = ['--leader-elect=false', '--max-fences-per-node=1'];

const FAR = 'fence-agents-remediation.medik8s.io/v1alpha1';
const resource = (apiVersion: string, kind: string, plural: string, namespaced = true) => ({
  apiVersion,
  kind,
  plural,
  namespaced,
});
export const configMaps = resource('v1', 'ConfigMap', 'configmaps');

/** The objects that one node can have, owners first. */
export const RESOURCES = {
  node: resource('v1', 'Node', 'nodes', false),
  nodeLease: resource('coordination.k8s.io/v1', 'Lease', 'leases'),
  medik8sLease: resource('coordination.k8s.io/v1', 'Lease', 'leases'),
  secret: resource('v1', 'Secret', 'secrets'),
  policy: resource('rekindle.dev/v1alpha1', 'RebootPolicy', 'rebootpolicies', false),
  nodeReboot: resource('rekindle.dev/v1alpha1', 'NodeReboot', 'nodereboots', false),
  template: resource(FAR, 'FenceAgentsRemediationTemplate', 'fenceagentsremediationtemplates'),
  remediation: resource(FAR, 'FenceAgentsRemediation', 'fenceagentsremediations'),
};
export type Role = keyof typeof RESOURCES;

export interface Objects extends Partial<Record<Role, KubeObject>> {
  node: Node;
  policy?: RebootPolicy;
  nodeReboot?: NodeReboot;
  template?: RemediationTemplate;
  remediation?: Remediation;
}

export interface OutletState {
  power: string;
  /** What was switched before this moment. */
  switches: string[];
  /** Whether it feeds the node's machine. */
  wired: boolean;
  /** The actions that fail. */
  fails: string[];
}

/**
 * One node at one moment: all that a release had stored about it, and the world around that. In a file, `${...}` stands
 * for what differs from one lab to the next.
 */
export interface Fixture {
  capturedAt: string;
  machine: {
    state: Machine['state'];
    /** What had happened to it before this moment. */
    events: MachineEvent[];
    restarts: number;
    hasAgent: boolean;
    hasPod: boolean;
    files: Record<string, string>;
  };
  outlets: Record<string, OutletState>;
  agentState: Record<string, { version: number; sha256: string; data: { begun?: boolean } }>;
  /** The node's entry in the ConfigMap. */
  recentFences?: string;
  objects: Objects;
}

const SENTINEL = 'reboot-required';
export const WATCHED_FILE = 'etc/containerd.toml';
export const HOST_FILES = [SENTINEL, `${SENTINEL}.pkgs`, WATCHED_FILE];

export function addFenceAgents(lab: Lab): void {
  lab.addProgram('fence_script', scriptedAgent());
  lab.addProgram('fence_fabric', scriptedAgent(['on!', 'off', 'status']));
}

/** The agent takes the machine's folder for its `/`, so that it stores no path of the lab. */
export function addMachine(lab: Lab, name: string, hasAgent: boolean, agentFlags: string[] = []): Promise<Machine> {
  const file = lab.workspace.write(`machines/${name}/${WATCHED_FILE}`, 'version = 1\n');
  const args = [
    ...['--host-root', file.slice(0, -WATCHED_FILE.length), '--reboot-sentinel', `/${SENTINEL}`],
    ...['--watch-path', `/${WATCHED_FILE}`, '--allow-unit', 'containerd.service', ...agentFlags],
  ];
  return lab.addMachine(name, { labels: { pool: name }, agent: hasAgent && { args }, bootMs: 300 });
}

export function addOutlet(machine: Machine, name: string, { wired = true, fails = [] }: Partial<OutletState> = {}) {
  const outlet = new Outlet(machine.path(`outlets/${name}`), wired ? machine.powerCommand : undefined);
  for (const action of fails) outlet.write(`before-${action}`, "echo 'Connection timed out' >&2; exit 1");
  return outlet;
}

export const restartsOf = (machine: Machine) => machine.systemctlCalls.filter(([verb]) => verb === 'restart').length;

/** Opens every gate that waits, as a user's script would. */
export async function openGates(lab: Lab, name: string): Promise<void> {
  const { annotations = {}, resourceVersion } = (await lab.node(name)).metadata;
  const waiting = Object.keys(annotations).filter((key) => /^gate\./.test(key) && annotations[key] === 'waiting');
  if (waiting.length === 0) return;
  const done = Object.fromEntries(waiting.map((key) => [key, 'done']));
  await lab.api.patch(RESOURCES.node, { name }, { metadata: { resourceVersion, annotations: done } });
}

export const checksum = (data: unknown) => createHash('sha256').update(JSON.stringify(data)).digest('hex');

/** The value of each `${...}` that depends on the machine. The agent knows files by their inodes, times and owners. */
export function machineValues(machine: Machine): Record<string, string> {
  const values: Record<string, string> = { outlets: machine.path('outlets'), boot: machine.bootId };
  for (const name of [SENTINEL, `${SENTINEL}.pkgs`].filter((one) => existsSync(machine.path(one)))) {
    const { ino, birthtimeNs, mtimeNs, size } = statSync(machine.path(name), { bigint: true });
    values[`version of ${name}`] = `${ino}:${mtimeNs}:${size}`;
    values[`identity of ${name}`] = `${ino}:${birthtimeNs}`;
  }
  return { ...values, node: machine.name };
}

/** The folder of each release that is held. */
export function releases(): string[] {
  return readdirSync(projectPath('test/release')).filter((name) => /^\d+\.\d+\.\d+$/.test(name));
}

/** By `<scenario>/<moment>`. */
export function readFixtures(release: string): Map<string, Fixture> {
  const folder = projectPath('test/release', release);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\/.*\.yaml$/.test(name));
  const read = (name: string) => YAML.parse(readFileSync(join(folder, name), 'utf8'));
  return new Map(files.sort().map((name) => [name.replace(/\.yaml$/, ''), read(name)]));
}
