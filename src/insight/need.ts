import type { NodeReboot } from '../api/node-reboot.js';
import { uptimeReason } from '../decisions/reboot/due-work.js';
import { openDrill, openRequest } from './work-state.js';

/** What the host calls for. `unsaid` stands in for a report that gives no reason. */
function hostNeedOf({ status }: NodeReboot, unsaid?: string): string | undefined {
  const { agent, uptime } = status ?? {};
  const needs = [agent?.due && (agent.reason ?? unsaid), uptime?.exceeded && uptimeReason()];
  return needs.filter(Boolean).join('; ') || undefined;
}

function ownNeedOf(record: NodeReboot): string | undefined {
  const [drill, request] = [openDrill(record), openRequest(record)];
  if (drill && !record.status?.work) return `drill of template ${drill.fenceTemplate.name}`;
  if (request) return request.reason ? `requested: ${request.reason}` : 'requested';
  const { work, health } = record.status ?? {};
  return work?.reason ?? health?.repair?.reason ?? hostNeedOf(record);
}

export function needOf(record: NodeReboot): string | undefined {
  const { work, maintenance } = record.status ?? {};
  return work?.maintenance ? work.reason : (ownNeedOf(record) ?? maintenance?.reason);
}

/** What else a node needs that is in maintenance, or waits for one. */
export function needBesideMaintenance(record: NodeReboot): string | undefined {
  const { work, maintenance } = record.status ?? {};
  if (!(work ? work.maintenance : maintenance)) return undefined;
  const [drill, request] = [openDrill(record), openRequest(record)];
  if (drill) return `drill of template ${drill.fenceTemplate.name}`;
  if (request) return request.reason ? `reboot requested: ${request.reason}` : 'reboot requested';
  return hostNeedOf(record, 'its agent says so');
}
