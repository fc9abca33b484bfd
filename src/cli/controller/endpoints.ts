import type { Environment } from '../../controllers/context.js';
import type { KubeApi } from '../../kube/api.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { listen, type Reply, routeServer } from '../../utils/http-server.js';
import type { ControllerFlags } from './command.js';
import type { RunningWebhook } from './webhook.js';

const OK: Reply = { body: 'ok\n' };

/**
 * Ready once the API server has answered and the webhook can. A later outage is not ours, and taking replicas out would
 * not help.
 */
function readiness(api: KubeApi, webhook: RunningWebhook): () => Promise<Reply> {
  let reached = false;
  return async () => {
    try {
      if (!reached) await api.version({ timeoutMs: 3 * SECOND });
      reached = true;
      const problem = webhook.problem();
      return problem ? { status: 503, body: `${problem}\n` } : OK;
    } catch (error) {
      return { status: 503, body: `${messageOf(error)}\n` };
    }
  };
}

export async function serveEndpoints(
  { metricsBindAddress, healthProbeBindAddress }: ControllerFlags,
  { api, registry, webhook }: Environment & { readonly api: KubeApi; readonly webhook: RunningWebhook },
  signal: AbortSignal,
): Promise<void> {
  if (metricsBindAddress) {
    const metrics = async (): Promise<Reply> => ({ contentType: registry.contentType, body: await registry.metrics() });
    await listen(routeServer({ '/metrics': metrics }), metricsBindAddress, '--metrics-bind-address', signal);
  }
  if (healthProbeBindAddress) {
    const probes = routeServer({ '/healthz': () => OK, '/readyz': readiness(api, webhook) });
    await listen(probes, healthProbeBindAddress, '--health-probe-bind-address', signal);
  }
}
