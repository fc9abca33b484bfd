import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import type { Controller, Environment, Leading } from '../context.js';
import { nodeRebootSource } from '../reboot/sources.js';
import { type Ports, reconcileNode } from './reconcile.js';
import { maintenanceRequestSource } from './sources.js';

async function lead({ clock }: Environment, leading: Leading): Promise<void> {
  const { api, events, nodes, term } = leading;
  const reboots = leading.cache(nodeRebootSource);
  const requests = leading.cache(maintenanceRequestSource);
  // Without its CRD this waits for ever, and holds up nothing else. An absent request would end a maintenance.
  await Promise.all([nodes, reboots, requests].map((cache) => cache.untilListed()));
  if (term.signal.aborted) return;

  const byNode = new Map<string, Map<string, MaintenanceRequest>>();
  const requestsFor = (node: string): MaintenanceRequest[] => [...(byNode.get(node)?.values() ?? [])];
  const ports: Ports = { api, clock, events, nodes, reboots, requests, requestsFor };
  const queue = leading.queue({ name: 'maintenance', workers: 8, reconcile: (node) => reconcileNode(ports, node) });
  requests.onChange((name, now, before) => {
    const [from, to] = [before?.spec.nodeName, now?.spec.nodeName];
    if (from !== undefined && byNode.get(from)?.delete(name) && byNode.get(from)?.size === 0) byNode.delete(from);
    if (now && to !== undefined) byNode.set(to, new Map(byNode.get(to)).set(name, now));
    for (const node of new Set([from, to])) if (node !== undefined) queue.add(node);
  });
  const touch = (node: string): void => {
    if (byNode.has(node) || reboots.get(node)?.status?.maintenance) queue.add(node);
  };
  nodes.onChange(touch);
  reboots.onChange(touch);
  await queue.run();
}

/** Passes MaintenanceRequests on to their nodes' NodeReboots, and reports back. The reboot controller does the work. */
export function maintenanceController(environment: Environment): Controller {
  return { run: (leading) => lead(environment, leading) };
}
