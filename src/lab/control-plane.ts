import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { httpRequest } from '../utils/http-client.js';
import type { Resource } from '../utils/kube-object.js';
import { auditPolicy, type AuditedRequest, readAuditLog } from './audit.js';
import { Daemon } from './daemon.js';
import { LOOPBACK } from './ports.js';
import type { Workspace } from './workspace.js';

/** Those of Kubernetes from 1.32. */
export const STOCK_TIMERS = { nodeMonitorGraceSeconds: 50, nodeMonitorPeriodSeconds: 5 } as const;

export interface ControlPlaneOptions {
  /** False leaves out the controller manager and the scheduler, which saves most of the CPU. */
  readonly workloads?: boolean;
  /** How long a node may be silent before the controller manager marks it not Ready. Default: 40. */
  readonly nodeMonitorGraceSeconds?: number;
  /** How often it looks. Default: 1. */
  readonly nodeMonitorPeriodSeconds?: number;
  /** For these, the audit log holds every write and what it stored. */
  readonly auditedObjects?: readonly Resource[];
  readonly apiServerArgs?: readonly string[];
  /** For real nodes: the API server listens here instead of on loopback, and pods get what they need to reach it. */
  readonly clusterAddress?: string;
}

type PortName = 'etcd' | 'peer' | 'api';

export const DEFAULT_GRACE_SECONDS = 40;

/** Real etcd and kube-apiserver on loopback, and optionally kube-controller-manager and kube-scheduler. */
export class ControlPlane {
  readonly etcd: Daemon;
  readonly apiServer: Daemon;
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig: string;
  readonly address: string;
  readonly port: number;
  readonly #workspace: Workspace;
  readonly #programs: string;
  readonly #options: ControlPlaneOptions;
  readonly #adminToken = randomBytes(24).toString('hex');
  readonly #caFile: string;
  readonly #auditLog: string;
  readonly #starts: { readonly from: number; readonly until: number }[] = [];

  /** `programs` is the folder that holds them. */
  static async create(workspace: Workspace, programs: string, options: ControlPlaneOptions): Promise<ControlPlane> {
    const { ports } = workspace;
    const reserved = { etcd: await ports.reserve(), peer: await ports.reserve(), api: await ports.reserve() };
    return new ControlPlane(workspace, programs, reserved, options);
  }

  private constructor(
    workspace: Workspace,
    programs: string,
    ports: Record<PortName, number>,
    options: ControlPlaneOptions,
  ) {
    this.#workspace = workspace;
    this.#programs = programs;
    this.#options = options;
    this.address = options.clusterAddress ?? LOOPBACK;
    this.port = ports.api;
    // The API server makes this certificate itself.
    this.#caFile = workspace.path('certs/apiserver.crt');
    this.#auditLog = workspace.write('logs/audit.log', '');
    this.kubeconfig = this.writeKubeconfig('kubeconfig', this.#adminToken);
    const [clientUrl, peerUrl] = [`http://${LOOPBACK}:${ports.etcd}`, `http://${LOOPBACK}:${ports.peer}`];
    this.etcd = this.#daemon('etcd', [
      `--data-dir=${workspace.dataDir}`,
      `--listen-client-urls=${clientUrl}`,
      `--advertise-client-urls=${clientUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      // Without it, a watch on a quiet resource fails with "Too large resource version".
      '--experimental-watch-progress-notify-interval=1s',
    ]);
    this.apiServer = this.#daemon('kube-apiserver', this.#apiServerArgs(clientUrl));
  }

  /** Starts whichever of etcd and the API server is not running, and waits until the API is ready. */
  async start(): Promise<void> {
    const start = { from: Date.now(), until: Infinity };
    if (this.apiServer.pid === undefined) this.#starts.push(start);
    this.etcd.launch();
    this.apiServer.launch();
    await this.etcd.untilReady(async () => this.apiServer.pid === undefined || (await this.#isReady()));
    await this.apiServer.untilReady(() => this.#isReady());
    start.until = Date.now();
  }

  async restartApiServer(): Promise<void> {
    await this.apiServer.kill();
    await this.start();
  }

  async restartEtcd(): Promise<void> {
    await this.etcd.kill();
    await this.start();
  }

  /** Launches the controller manager and the scheduler. */
  launchWorkloadControllers(): Daemon[] {
    const { nodeMonitorGraceSeconds: graceSeconds = DEFAULT_GRACE_SECONDS } = this.#options;
    const common = [`--kubeconfig=${this.kubeconfig}`, '--leader-elect=false', '--secure-port=0'];
    const manager = this.#daemon('kube-controller-manager', [
      ...common,
      `--node-monitor-grace-period=${graceSeconds}s`,
      `--node-startup-grace-period=${graceSeconds}s`,
      `--node-monitor-period=${this.#options.nodeMonitorPeriodSeconds ?? 1}s`,
      `--root-ca-file=${this.#caFile}`,
      // By default it creates a folder under /usr.
      `--flex-volume-plugin-dir=${this.#workspace.path('flex-volumes')}`,
    ]);
    const daemons = [manager, this.#daemon('kube-scheduler', common)];
    for (const daemon of daemons) daemon.launch();
    return daemons;
  }

  /** Gives the file's path. Another `port` leads through a proxy. */
  writeKubeconfig(name: string, token: string, port = this.port): string {
    const cluster = { server: `https://${this.address}:${port}`, 'certificate-authority': this.#caFile };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'lab', cluster }],
      users: [{ name: 'lab', user: { token } }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
      'current-context': 'lab',
    };
    return this.#workspace.write(name, JSON.stringify(config, undefined, 2));
  }

  /** Every request that a ServiceAccount has made so far. */
  requests(): AuditedRequest[] {
    // An API server that has not read its roles yet refuses everything, which says nothing about the roles.
    return readAuditLog(this.#auditLog).map((request) =>
      this.#starts.some(({ from, until }) => from <= request.at && request.at <= until)
        ? { ...request, deniedByRbac: false }
        : request,
    );
  }

  #daemon(name: string, args: readonly string[]): Daemon {
    // etcd 3.4 starts on Arm only with this variable. GOGC trades memory for CPU.
    const env = { ETCD_UNSUPPORTED_ARCH: process.arch === 'arm64' ? 'arm64' : undefined, GOGC: '300' };
    return new Daemon(this.#workspace, { name, command: join(this.#programs, name), args, env });
  }

  #apiServerArgs(etcdUrl: string): string[] {
    const workspace = this.#workspace;
    const { workloads = true, apiServerArgs = [], clusterAddress } = this.#options;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const keyFile = workspace.write('certs/accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
    // Each of these plugins waits for something that the controller manager does.
    const withoutManager = workloads ? [] : ['TaintNodesByCondition', 'StorageObjectInUseProtection'];
    const disabled = [...(clusterAddress ? [] : ['ServiceAccount']), ...withoutManager];
    return [
      `--etcd-servers=${etcdUrl}`,
      `--bind-address=${this.address}`,
      `--advertise-address=${this.address}`,
      `--secure-port=${this.port}`,
      // The Endpoints of the `kubernetes` Service may not hold a loopback address.
      `--endpoint-reconciler-type=${clusterAddress ? 'lease' : 'none'}`,
      `--cert-dir=${workspace.path('certs')}`,
      `--token-auth-file=${workspace.write('certs/tokens.csv', `${this.#adminToken},admin,admin,system:masters\n`)}`,
      '--authorization-mode=RBAC',
      `--service-account-key-file=${keyFile}`,
      `--service-account-signing-key-file=${keyFile}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.96.0.0/16',
      '--allow-privileged=true',
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
      `--disable-admission-plugins=${disabled.join(',')}`,
      `--audit-policy-file=${workspace.write('audit-policy.json', JSON.stringify(auditPolicy(this.#options.auditedObjects)))}`,
      `--audit-log-path=${this.#auditLog}`,
      '--audit-log-maxsize=4096',
      ...apiServerArgs,
    ];
  }

  #isReady(): Promise<boolean> {
    if (!existsSync(this.#caFile)) return Promise.resolve(false);
    const options = {
      ca: readFileSync(this.#caFile),
      headers: { authorization: `Bearer ${this.#adminToken}` },
      signal: AbortSignal.timeout(10_000),
    };
    return httpRequest(new URL(`https://${this.address}:${this.port}/readyz`), options).then(
      (reply) => reply.resume().statusCode === 200,
      () => false,
    );
  }
}
