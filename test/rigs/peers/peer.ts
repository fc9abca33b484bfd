import { resolve } from 'node:path';
import { DEFAULT_NAMESPACE } from '../../../src/api/install.js';
import { issueCertificate } from '../../../src/webhook/certificate.js';
import { Daemon } from '../../../src/lab/daemon.js';
import type { Lab } from '../../../src/lab/lab.js';
import { LOOPBACK } from '../../../src/lab/ports.js';
import { projectPath } from '../../../src/lab/project.js';
import { type Address, relay } from './relay.js';

const WEBHOOK_PORT = 9443;
const FAR_FUTURE = 4e12;

interface Peer {
  /** Not yet launched. */
  readonly manager: Daemon;
  /** On loopback. It leads to the manager's webhook, whose certificate is for the Service of its name. */
  readonly webhookPort: number;
  readonly certificate: string;
}

interface PeerSetup {
  readonly program: string;
  readonly kubeconfig: string;
  /** The ports on loopback that it can reach, besides the API server's. */
  readonly ports?: readonly number[];
}

/** Sets up the manager of a medik8s operator. It gets a network namespace, because it listens on every address. */
export async function addPeer(lab: Lab, name: string, { program, kubeconfig, ports = [] }: PeerSetup): Promise<Peer> {
  const { workspace, controlPlane } = lab;
  const { cert, key } = await issueCertificate(`${name}.${DEFAULT_NAMESPACE}.svc`, FAR_FUTURE);
  workspace.write(`${name}/k8s-webhook-server/serving-certs/tls.crt`, cert);
  workspace.write(`${name}/k8s-webhook-server/serving-certs/tls.key`, key);
  const webhookPort = await workspace.ports.reserve();
  const into = { path: workspace.path(`${name}/in`) };
  await relay({ host: LOOPBACK, port: webhookPort }, into, workspace.signal);
  const inside: [Address, Address][] = [[into, { host: LOOPBACK, port: WEBHOOK_PORT }]];
  for (const port of [controlPlane.port, ...ports]) {
    const [server, out] = [{ host: LOOPBACK, port }, { path: workspace.path(`${name}/out-${port}`) }];
    await relay(out, server, workspace.signal);
    inside.push([server, out]);
  }
  const manager = new Daemon(workspace, {
    name,
    command: 'unshare',
    args: [
      ...(process.getuid?.() === 0 ? ['--net'] : ['--map-root-user', '--net']),
      ...[projectPath('node_modules/.bin/tsx'), projectPath('test/rigs/peers/isolated.ts'), JSON.stringify(inside)],
      ...[resolve(program), `--kubeconfig=${kubeconfig}`],
      ...['--leader-elect=false', '--metrics-bind-address=0', '--health-probe-bind-address=0'],
    ],
    env: {
      DEPLOYMENT_NAMESPACE: DEFAULT_NAMESPACE,
      TMPDIR: workspace.path(name),
      PATH: `${process.env.PATH ?? ''}:/usr/sbin`,
    },
  });
  return { manager, webhookPort, certificate: cert };
}

let farStarts = 0;

/** Runs the manager of fence-agents-remediation. */
export async function startFar(lab: Lab, program: string, ports?: readonly number[]): Promise<Daemon> {
  const { manager } = await addPeer(lab, `far-${++farStarts}`, { program, kubeconfig: lab.kubeconfig, ports });
  manager.launch();
  await manager.untilReady(() => manager.log().includes('Starting workers'));
  return manager;
}
