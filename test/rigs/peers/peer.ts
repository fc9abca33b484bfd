import { resolve } from 'node:path';
import { DEFAULT_NAMESPACE } from '../../../src/api/install.js';
import { issueCertificate } from '../../../src/webhook/certificate.js';
import { Daemon } from '../../../src/lab/daemon.js';
import type { Lab } from '../../../src/lab/lab.js';
import { LOOPBACK } from '../../../src/lab/ports.js';
import { projectPath } from '../../../src/lab/project.js';
import { relay } from './relay.js';

const WEBHOOK_PORT = 9443;
const FAR_FUTURE = 4e12;

export interface Peer {
  /** Not yet launched. */
  readonly manager: Daemon;
  /** On loopback. It leads to the manager's webhook, whose certificate is for the Service of its name. */
  readonly webhookPort: number;
  readonly certificate: string;
}

/** Sets up the manager of a medik8s operator. It gets a network namespace, because it listens on every address. */
export async function addPeer(lab: Lab, name: string, program: string, kubeconfig: string): Promise<Peer> {
  const { workspace, controlPlane } = lab;
  const { cert, key } = await issueCertificate(`${name}.${DEFAULT_NAMESPACE}.svc`, FAR_FUTURE);
  workspace.write(`${name}/k8s-webhook-server/serving-certs/tls.crt`, cert);
  workspace.write(`${name}/k8s-webhook-server/serving-certs/tls.key`, key);
  const webhookPort = await workspace.ports.reserve();
  const [out, into] = [{ path: workspace.path(`${name}/out`) }, { path: workspace.path(`${name}/in`) }];
  const apiServer = { host: LOOPBACK, port: controlPlane.port };
  await relay(out, apiServer, workspace.signal);
  await relay({ host: LOOPBACK, port: webhookPort }, into, workspace.signal);
  const inside = [
    [apiServer, out],
    [into, { host: LOOPBACK, port: WEBHOOK_PORT }],
  ];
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
