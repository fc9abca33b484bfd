import type { NodeReboot } from '../api/node-reboot.js';
import { openDrill, openRequest } from './work-state.js';

function ownNeedOf(record: NodeReboot): string | undefined {
  const [drill, request] = [openDrill(record), openRequest(record)];
  if (drill && !record.status?.work) return `drill of template ${drill.fenceTemplate.name}`;
  if (request) return request.reason ? `requested: ${request.reason}` : 'requested';
  const { work, agent, health } = record.status ?? {};
  return work?.reason ?? health?.repair?.reason ?? (agent?.due ? agent.reason : undefined);
}

export function needOf(record: NodeReboot): string | undefined {
  const { work, maintenance } = record.status ?? {};
  return work?.maintenance ? work.reason : (ownNeedOf(record) ?? maintenance?.reason);
}

/** What else a node needs that is in maintenance, or waits for one. */
export function needBesideMaintenance(record: NodeReboot): string | undefined {
  const { work, maintenance, agent } = record.status ?? {};
  if (!(work ? work.maintenance : maintenance)) return undefined;
  const [drill, request] = [openDrill(record), openRequest(record)];
  if (drill) return `drill of template ${drill.fenceTemplate.name}`;
  if (request) return request.reason ? `reboot requested: ${request.reason}` : 'reboot requested';
  return agent?.due ? (agent.reason ?? 'its agent says so') : undefined;
}
