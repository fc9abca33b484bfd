import type { IncomingMessage } from 'node:http';
import { delimiter } from 'node:path';
import { DEFAULT_NAMESPACE } from '../api/install.js';
import { httpRequest } from '../utils/http-client.js';
import { readBounded } from '../utils/read-bounded.js';
import { Daemon, type DaemonSpec } from './daemon.js';
import { LOOPBACK } from './ports.js';
import type { Environment } from './programs.js';
import { EXECUTABLE } from './project.js';
import type { Workspace } from './workspace.js';

export interface ControllerOptions {
  /** They come after the lab's own flags, and so override them. */
  readonly args?: readonly string[];
  readonly env?: Environment;
  /** The `rekindle.js` of another build. */
  readonly executable?: string;
}

interface ControllerSetup extends ControllerOptions {
  readonly name: string;
  readonly kubeconfig: string;
}

function get(url: string): Promise<IncomingMessage> {
  return httpRequest(new URL(url), { signal: AbortSignal.timeout(30_000) });
}

/** One replica of the built `rekindle controller`. */
export class Controller extends Daemon {
  readonly metricsUrl: string;
  /** Add `/healthz` or `/readyz`. */
  readonly healthUrl: string;

  static async create(workspace: Workspace, setup: ControllerSetup): Promise<Controller> {
    const metrics = `${LOOPBACK}:${await workspace.ports.reserve()}`;
    const health = `${LOOPBACK}:${await workspace.ports.reserve()}`;
    const args = [
      ...[
        setup.executable ?? EXECUTABLE,
        'controller',
        '--kubeconfig',
        setup.kubeconfig,
        '--namespace',
        DEFAULT_NAMESPACE,
      ],
      ...['--metrics-bind-address', metrics, '--health-probe-bind-address', health, ...(setup.args ?? [])],
    ];
    const PATH = [workspace.path('bin'), process.env.PATH].join(delimiter);
    const env = { PATH, NODE_OPTIONS: '--max-semi-space-size=4', REKINDLE_WEBHOOK_BIND_ADDRESS: '0', ...setup.env };
    return new Controller(workspace, { name: setup.name, command: process.execPath, args, env }, metrics, health);
  }

  private constructor(workspace: Workspace, spec: DaemonSpec, metrics: string, health: string) {
    super(workspace, spec);
    this.metricsUrl = `http://${metrics}/metrics`;
    this.healthUrl = `http://${health}`;
  }

  /** Waits for `/readyz`, which does not mean that this replica leads. */
  async start(): Promise<void> {
    this.launch();
    await this.untilReady(async () => (await get(`${this.healthUrl}/readyz`)).resume().statusCode === 200);
  }

  /** SIGKILL, then a new process with the same flags. */
  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  async metrics(): Promise<string> {
    return (await readBounded(await get(this.metricsUrl), Infinity)).toString();
  }
}
