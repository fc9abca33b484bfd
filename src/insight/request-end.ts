import type { HistoryEntry, NodeReboot } from '../api/node-reboot.js';
import { parseTimestamp } from '../utils/timestamp.js';
import { roughly } from './wording.js';
import { openDrill, openRequest } from './work-state.js';

/** How a request for a reboot ended. */
interface End {
  readonly result: 'Done' | 'Failed';
  readonly message: string;
}

const failed = (message: string): End => ({ result: 'Failed', message });

function endInHistory(entry: HistoryEntry | undefined): End | undefined {
  if (entry?.outcome === 'Failed') return failed(entry.drill ? entry.message : `failed: ${entry.message}`);
  if (entry?.outcome !== 'Succeeded') return undefined;
  const took = (parseTimestamp(entry.finishedAt) ?? 0) - (parseTimestamp(entry.startedAt) ?? 0);
  return {
    result: 'Done',
    message: `${entry.drill ? 'passed: its device power-cycled it, and it was back' : 'rebooted'} in ${roughly(took)}`,
  };
}

/** Undefined while the request is still open or being carried out. `id` may also be that of the work. */
export function endOf(record: NodeReboot | undefined, id: string): End | undefined {
  if (!record) return failed('the Node was deleted');
  const { history = [], work, failure } = record.status ?? {};
  const isOurs = (each: Pick<HistoryEntry, 'id' | 'requestId'>): boolean => each.requestId === id || each.id === id;
  const entry = history.findLast(isOurs);
  const end = endInHistory(entry);
  if (end) return end;
  if (work && isOurs(work)) return failure && failed(`failed: ${failure.message}`);
  if ([openRequest(record), openDrill(record)].some((open) => open?.id === id)) return undefined;
  return failed(entry ? `given up: ${entry.message}` : 'the request was withdrawn');
}
