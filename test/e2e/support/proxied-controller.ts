import type { IncomingMessage } from 'node:http';
import { Controller } from '../../../src/lab/controller.js';
import type { Lab } from '../../../src/lab/lab.js';
import { type ProxiedRequest, startApiProxy } from '../../support/api-proxy.js';

type Exchange = ProxiedRequest & { readonly reply: IncomingMessage };

/** A controller that talks through a proxy on loopback. It sees only the replies for which `passes` holds. */
export async function startProxiedController(lab: Lab, name: string, passes: (exchange: Exchange) => boolean) {
  const kubeconfig = await startApiProxy(lab, 'rekindle-controller', async (request, send) => {
    const reply = await send();
    return passes({ ...request, reply }) ? reply : undefined;
  });
  const controller = await Controller.create(lab.workspace, { name, kubeconfig, args: ['--leader-elect=false'] });
  lab.controllers.push(controller);
  await controller.start();
  return controller;
}
