import type { Environment } from '../../controllers/context.js';
import { InstalledAgents } from '../../fence/agents/installed.js';
import type { KubeApi } from '../../kube/api.js';
import { listen } from '../../utils/http-server.js';
import type { CertificateSource } from '../../webhook/certificate.js';
import { WebhookServer } from '../../webhook/server.js';
import { validate } from '../../webhook/validate.js';
import type { ControllerFlags } from './command.js';

type Ports = Environment & { readonly api: KubeApi };

export interface RunningWebhook {
  /** Why it is not ready. */
  readonly problem: () => string | undefined;
  readonly stopped: Promise<void>;
}

// Imported late: with the webhook off, the certificate library is dead weight.
async function certificateSource(folder: string | undefined, ports: Ports): Promise<CertificateSource> {
  if (folder) return (await import('../../webhook/certificate-folder.js')).certificateFolder(folder, ports);
  return new (await import('../../webhook/managed-certificate.js')).ManagedCertificate(ports);
}

/** It runs on every replica, leader or not, until the signal aborts. */
export async function startWebhook(flags: ControllerFlags, ports: Ports, signal: AbortSignal): Promise<RunningWebhook> {
  if (!flags.webhookBindAddress) return { problem: () => undefined, stopped: Promise.resolve() };
  const source = await certificateSource(flags.webhookCertDir, ports);
  const checks = {
    ...ports,
    metadata: new InstalledAgents(ports.clock).metadata,
    allowedOptions: flags.allowFenceOption,
  };
  const webhook = new WebhookServer({ ...ports, validate: (request) => validate(request, checks) });
  await listen(webhook.server, flags.webhookBindAddress, '--webhook-bind-address', signal);
  const stopped = source.run((certificate) => webhook.useCertificate(certificate), signal);
  return { problem: () => webhook.problem, stopped };
}
