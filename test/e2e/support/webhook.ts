import { DEFAULT_NAMESPACE } from '../../../src/api/install.js';
import { WEBHOOK_SERVICE, webhookConfiguration } from '../../../src/api/webhook.js';
import type { Lab } from '../../../src/lab/lab.js';
import { loopbackService } from '../../rigs/loopback-service.js';

/** Installs the shipped configuration, but for its port. */
export async function routeWebhook(lab: Lab, port: number, clientConfig = {}) {
  const shipped = webhookConfiguration(DEFAULT_NAMESPACE);
  const webhooks = shipped.webhooks.map((webhook) => ({
    ...webhook,
    clientConfig: { service: { ...webhook.clientConfig.service, port }, ...clientConfig },
  }));
  await lab.apply(loopbackService(DEFAULT_NAMESPACE, WEBHOOK_SERVICE), { ...shipped, webhooks });
}
