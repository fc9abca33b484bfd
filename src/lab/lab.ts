import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import semver from 'semver';
import { namespaces, type Node, nodes, type Pod, pods } from '../api/builtin.js';
import { DEFAULT_NAMESPACE } from '../api/install.js';
import { KubeClient } from '../kube/client.js';
import { loadConnection } from '../kube/connection.js';
import { list } from '../kube/list.js';
import type { AuditedRequest } from './audit.js';
import { ControlPlane, type ControlPlaneOptions, DEFAULT_GRACE_SECONDS } from './control-plane.js';
import { Controller, type ControllerOptions } from './controller.js';
import { labEnvironment } from './daemon.js';
import { DEFAULT_KUBERNETES_VERSION, kubernetesPrograms } from './install/kubernetes.js';
import type { InstallOptions } from './install/progress.js';
import { ensureSystemPrograms, FENCING_PROGRAMS, requireLinux } from './install/system-packages.js';
import { Machine, type MachineOptions, type MachineRoom } from './machine/machine.js';
import { PodRunner } from './machine/pod-runner.js';
import { WitnessPorts } from './machine/witness-ports.js';
import {
  nodeManifest,
  type NodeOptions,
  podManifest,
  type PodOptions,
  readyConditions,
  type ReadyStatus,
} from './objects.js';
import { lastLines, outputOf, run, type RunOptions, type RunResult } from './programs.js';
import { EXECUTABLE, projectPath } from './project.js';
import { eventually, waitFor, type WaitForOptions, type WaitOptions } from './wait.js';
import { Workspace } from './workspace.js';

export interface LabOptions extends ControlPlaneOptions, InstallOptions {
  readonly kubernetesVersion?: string;
  /** How often kubelets renew their Leases. Default: five times in the grace period, and at least every 10 s. */
  readonly renewalSeconds?: number;
  /** False leaves out rekindle's CRDs and RBAC. */
  readonly install?: boolean;
}

interface LabParts {
  readonly workspace: Workspace;
  readonly controlPlane: ControlPlane;
  readonly api: KubeClient;
  readonly programs: string;
}

/** A real control plane on loopback, with rekindle installed, to which controllers and simulated machines are added. */
export class Lab {
  /** It has the administrator's rights. */
  readonly api: KubeClient;
  readonly controlPlane: ControlPlane;
  readonly workspace: Workspace;
  readonly kubectlPath: string;
  readonly controllers: Controller[] = [];
  readonly machines = new Map<string, Machine>();
  readonly #options: LabOptions;
  #room: MachineRoom | undefined;
  #controllerCount = 0;

  static async start(options: LabOptions = {}): Promise<Lab> {
    requireLinux();
    const programs = await kubernetesPrograms(options.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION, options);
    const workspace = new Workspace(options.signal);
    try {
      const controlPlane = await ControlPlane.create(workspace, programs, options);
      await controlPlane.start();
      const api = new KubeClient(await loadConnection({ kubeconfig: controlPlane.kubeconfig }), { userAgent: 'lab' });
      const lab = new Lab({ workspace, controlPlane, api, programs }, options);
      await lab.#populate();
      return lab;
    } catch (error) {
      await workspace.close();
      throw error;
    }
  }

  private constructor({ workspace, controlPlane, api, programs }: LabParts, options: LabOptions) {
    this.workspace = workspace;
    this.controlPlane = controlPlane;
    this.api = api;
    this.kubectlPath = join(programs, 'kubectl');
    this.#options = options;
  }

  /** The path of the administrator's kubeconfig. */
  get kubeconfig(): string {
    return this.controlPlane.kubeconfig;
  }

  /** Ends every process of the lab and removes its files. */
  async stop(): Promise<void> {
    await this.workspace.close();
    this.api.close();
  }

  /** Its standard output. Throws with its error output if it fails. */
  kubectl(args: readonly string[], input?: string): Promise<string> {
    const own = [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${this.workspace.path('kubectl-cache')}`];
    const env = labEnvironment({ HOME: this.workspace.dir });
    return outputOf(this.kubectlPath, [...own, ...args], { input, env, signal: this.workspace.signal });
  }

  /** Creates or updates the objects. An unknown field is an error. */
  async apply(...objects: readonly object[]): Promise<void> {
    const input = objects.map((object) => JSON.stringify(object)).join('\n');
    await this.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], input);
  }

  /** Runs a command of the built `rekindle` as the administrator. */
  rekindle(args: readonly string[], options: RunOptions = {}): Promise<RunResult> {
    const env = labEnvironment({ KUBECONFIG: this.kubeconfig, ...options.env });
    return run(process.execPath, [EXECUTABLE, ...args], { signal: this.workspace.signal, ...options, env });
  }

  /** Puts a program, such as a scripted fence agent, first on the controllers' `PATH`. Gives its path. */
  addProgram(name: string, text: string): string {
    return this.workspace.write(`bin/${name}`, text, 0o700);
  }

  /** A token of a ServiceAccount in rekindle's namespace, bound to the node where Kubernetes can do that. */
  async token(account: string, node?: string): Promise<string> {
    const canBind = semver.gte(this.#options.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION, '1.31.0');
    const boundObjectRef = node && canBind ? { apiVersion: 'v1', kind: 'Node', name: node } : undefined;
    const { status } = await this.api.call<{ status: { token: string } }>({
      method: 'POST',
      path: `/api/v1/namespaces/${DEFAULT_NAMESPACE}/serviceaccounts/${account}/token`,
      body: { spec: { expirationSeconds: 30 * 24 * 3600, boundObjectRef } },
    });
    return status.token;
  }

  /** Starts one more replica under the shipped RBAC, and waits until it is ready. */
  async startController(options: ControllerOptions = {}): Promise<Controller> {
    const name = `controller-${++this.#controllerCount}`;
    const kubeconfig = this.controlPlane.writeKubeconfig(`${name}.kubeconfig`, await this.token('rekindle-controller'));
    const controller = await Controller.create(this.workspace, { ...options, name, kubeconfig });
    this.controllers.push(controller);
    await controller.start();
    return controller;
  }

  /** Resolves when its Node is Ready. Its agent may still be starting. */
  async addMachine(name: string, options: MachineOptions = {}): Promise<Machine> {
    if (this.machines.has(name)) throw new Error(`the lab already has a machine named ${name}`);
    const machine = new Machine(name, options, this.#machineRoom());
    this.machines.set(name, machine);
    if (options.bmc) await ensureSystemPrograms(FENCING_PROGRAMS, this.#options);
    await machine.install();
    await this.waitFor(`${name} to lose its not-ready taint`, () => this.node(name), {
      until: ({ spec }) => !spec?.taints?.some(({ key }) => key === 'node.kubernetes.io/not-ready'),
    });
    return machine;
  }

  /** A Node with no machine and no Lease. A controller manager marks it not Ready after the grace period. */
  addNode(name: string, options: NodeOptions & { readonly ready?: ReadyStatus } = {}): Promise<Node> {
    const state = { bootId: randomUUID(), ready: options.ready ?? 'True' };
    return this.api.create(nodes, nodeManifest(name, options, state));
  }

  /** For bare Nodes, and for a dead machine in a lab that has no controller manager to notice it. */
  setNodeReady(name: string, ready: ReadyStatus): Promise<Node> {
    const status = { conditions: readyConditions(ready) };
    return this.api.patch(nodes, { name }, { status }, { subresource: 'status' });
  }

  /** On a running machine, this waits until the pod runs. */
  async addPod(name: string, options: PodOptions = {}): Promise<Pod> {
    const pod = await this.api.create(pods, podManifest(name, options));
    if (this.machines.get(options.node ?? '')?.state !== 'running') return pod;
    return this.waitFor(`pod ${name} to run`, () => this.api.get(pods, pod.metadata), {
      until: ({ status }) => status?.phase === 'Running',
    });
  }

  async node(name: string): Promise<Node> {
    const node = await this.api.get(nodes, { name });
    if (!node) throw new Error(`there is no Node ${name}`);
    return node;
  }

  podsOn(node: string): Promise<Pod[]> {
    return list(this.api, pods, { fieldSelector: `spec.nodeName=${node}` });
  }

  /** Every request of the controllers and agents so far, from the API server's audit log. */
  requests(): AuditedRequest[] {
    return this.controlPlane.requests();
  }

  /** Calls `check` until it stops throwing. A time-out shows its last error and the end of the controllers' logs. */
  eventually<T>(check: () => T | Promise<T>, options?: WaitOptions): Promise<T> {
    return eventually(check, { ...this.#waitOptions(), ...options });
  }

  /** Reads until the value is truthy or meets `until`. A time-out shows the last value and the logs. */
  waitFor<T>(what: string, read: () => T | Promise<T>, options?: WaitForOptions<T>): Promise<NonNullable<T>> {
    return waitFor(what, read, { ...this.#waitOptions(), ...options });
  }

  #waitOptions(): WaitOptions {
    const details = (): string =>
      this.controllers.map((each) => `--- end of the log of ${each.name}\n${lastLines(each.log(), 25)}`).join('\n');
    return { signal: this.workspace.signal, details };
  }

  #machineRoom(): MachineRoom {
    const { workspace, controlPlane, api } = this;
    const graceSeconds = this.#options.nodeMonitorGraceSeconds ?? DEFAULT_GRACE_SECONDS;
    return (this.#room ??= {
      workspace,
      controlPlane,
      api,
      podRunner: new PodRunner(api, workspace.signal),
      witnessPorts: new WitnessPorts(workspace),
      heartbeatMs: 1000 * (this.#options.renewalSeconds ?? Math.min(10, graceSeconds / 5)),
      agentToken: (node) => this.token('rekindle-agent', node),
    });
  }

  async #populate(): Promise<void> {
    const { install = true, workloads = true } = this.#options;
    for (const name of ['default', 'kube-node-lease']) {
      await this.waitFor(`namespace ${name}`, () => this.api.get(namespaces, { name }));
    }
    // The garbage collector looks for new kinds only every 30 s, so the CRDs go in before it starts.
    if (install) await this.#install();
    if (!workloads) return;
    const accounts = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts', namespaced: true };
    const isAtWork = async (): Promise<boolean> =>
      (await this.api.get(accounts, { namespace: 'default', name: 'default' })) !== undefined;
    for (const daemon of this.controlPlane.launchWorkloadControllers()) await daemon.untilReady(isAtWork);
  }

  async #install(): Promise<void> {
    const folders = ['crd', 'rbac'].map((name) => projectPath('config', name));
    await this.kubectl(['create', '--validate=false', ...folders.flatMap((folder) => ['-f', folder])]);
    type Definition = { status?: { conditions?: { type: string; status: string }[] | null } };
    const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    await this.waitFor('the CRDs to be established', async () => {
      const { items } = await this.api.call<{ items: Definition[] }>({ method: 'GET', path });
      return items.every(({ status }) =>
        status?.conditions?.some((c) => c.type === 'Established' && c.status === 'True'),
      );
    });
  }
}
