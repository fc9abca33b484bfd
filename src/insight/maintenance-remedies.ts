import { isForMaintenance } from '../decisions/reboot/due-work.js';
import type { Situation } from './explanation.js';
import type { Advice, Suggestion, Words } from './suggestion.js';

const kubectl = (verb: string, names: readonly string[], ...flags: string[]): Words => [
  ...(['kubectl', verb, 'maintenancerequest'] as const),
  ...names,
  ...flags,
];

export function awaitsMaintenance({ node, record: { spec = {}, status = {} } }: Situation): boolean {
  return status.maintenance !== undefined && isForMaintenance({ node, spec, status, deleted: false, remediations: [] });
}

/** A request for a reboot would not hurry a maintenance. */
export function hurryMaintenance({ summary }: Situation, waitsForWindow: boolean): Suggestion[] {
  const names = summary.maintenance?.requests ?? [];
  if (!waitsForWindow) return [['act', 'A maintenance cannot be forced. To withdraw it', kubectl('delete', names)]];
  const patch = kubectl('patch', names.slice(0, 1), '--type=merge', '-p', '{"spec":{"ignoreSchedule":true}}');
  return [['act', 'Drain it without waiting for a window', patch]];
}

export const aboutMaintenance: Advice = ({ summary: { maintenance } }) =>
  maintenance
    ? [
        ['look', 'See who works on it', kubectl('get', maintenance.requests, '-o', 'wide')],
        ['act', 'Only when that work is done, end the maintenance', kubectl('delete', maintenance.requests)],
      ]
    : [];
