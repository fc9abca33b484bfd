import type { AgentReport } from '../api/agent-report.js';
import type { NodeReboot } from '../api/node-reboot.js';
import { messageOf } from '../utils/errors.js';
import type { Host } from './ports.js';
import { type Finding, reportText } from './report.js';

/** With neither member, the host is free. */
export type Busy = Pick<AgentReport, 'busy' | 'busyError'>;

export async function askIfBusy(host: Host): Promise<Busy> {
  try {
    const holder = await host.busy();
    return holder === undefined ? {} : { busy: reportText(holder) };
  } catch (error) {
    return { busyError: reportText(messageOf(error)) };
  }
}

export function whyBusy({ busy, busyError }: Busy): string | undefined {
  if (busyError !== undefined) return `cannot tell whether the host is busy: ${busyError}`;
  return busy === undefined ? undefined : `the host is busy: ${busy}`;
}

/** Whether anybody needs to know if the host is busy. On any other node, a package manager causes no write. */
export function awaitsWork({ spec, status = {} }: NodeReboot, { need }: Finding): boolean {
  const { agent = { bootId: '' }, dueSince, work, order, handledRequest } = status;
  if ((dueSince ?? work ?? order) !== undefined) return true;
  if (spec?.request && spec.request.id !== handledRequest) return true;
  // The controller has yet to judge this need, and may grant a slot as soon as it sees it.
  return need !== undefined && (need.id !== agent.changesId || whyBusy(agent) !== undefined);
}
