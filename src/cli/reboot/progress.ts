import { nodeReboots } from '../../api/reboot-resources.js';
import { byUrgency, nodeSummary } from '../../insight/overview.js';
import { endOf } from '../../insight/request-end.js';
import { formatDuration } from '../../utils/duration.js';
import { changeFilter, follow, outageWarning, pollUntil } from '../cluster/follow.js';
import type { Outcome } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';
import { changeLine, nodeTable } from '../status/view.js';
import { paragraph } from '../terminal/layout.js';

/** Shows progress on standard error, and gives how each request ended. */
export async function awaitReboots(
  session: Session,
  requested: readonly Outcome[],
  timeoutMs: number,
  headline?: string,
): Promise<Outcome[]> {
  const { aside, clock } = session;
  const open = new Map(requested.flatMap(({ name, requestId }) => (requestId ? [[name, requestId] as const] : [])));
  const total = open.size;
  if (total === 0) return [...requested];
  const outcomes = new Map(requested.map((outcome) => [outcome.name, outcome]));
  const query = total === 1 ? { fieldSelector: `metadata.name=${[...open.keys()].join()}` } : {};
  const records = await follow(session, nodeReboots, query);
  const warning = outageWarning(session, [records]);
  const ifChanged = changeFilter();

  await pollUntil(session, timeoutMs, () => {
    for (const [name, requestId] of open) {
      const end = endOf(records.get(name), requestId);
      if (!end) continue;
      const next =
        end.result === 'Failed' && records.get(name) ? session.command('rekindle', 'explain', name) : undefined;
      outcomes.set(name, { name, ...end, next, requestId });
      open.delete(name);
    }
    const rest = [...open.keys()].flatMap((name) => records.get(name) ?? []).map((record) => nodeSummary(record));
    const progress =
      warning() ?? headline ?? `${total - open.size} of ${total} done. Ctrl-C stops watching, not the reboots.`;
    if (aside.isLive) {
      const shown = rest.sort(byUrgency).slice(0, 10);
      aside.show([...paragraph(progress, aside.width), ...nodeTable(shown, { now: clock.now(), width: aside.width })]);
    } else {
      const changes = rest.flatMap((summary) => ifChanged(summary.name, changeLine(summary)));
      aside.print([...ifChanged('', [progress]), ...changes]);
    }
    return open.size === 0;
  });
  aside.show([]);

  for (const [name, requestId] of open) {
    const message = `not done after ${formatDuration(timeoutMs)}; the request stays`;
    outcomes.set(name, {
      name,
      result: 'Failed',
      message,
      next: session.command('rekindle', 'explain', name),
      requestId,
    });
  }
  return [...outcomes.values()];
}
