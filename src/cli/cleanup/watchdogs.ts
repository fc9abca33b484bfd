import { type Node, nodes } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { bootIdOf, isReady, trimNode } from '../../api/node.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { holdsWatchdog, orderOfBoot } from '../../api/watchdog-state.js';
import { isNotFound } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import type { Outcome } from '../cluster/outcomes.js';
import type { Session } from '../cluster/session.js';
import { warn } from '../output.js';
import type { Snapshot } from './removal.js';

const PATIENCE_MS = 30 * SECOND;
const POLL_MS = 500;

type Fleet = Pick<Snapshot, 'nodes' | 'reboots'>;

async function readFleet({ api }: Session): Promise<Fleet> {
  return { nodes: await list(api, nodes, {}, { trim: trimNode }), reboots: await list(api, nodeReboots) };
}

/** A node that is being fenced resets in any case. */
function stillArmed(fleet: Fleet, counts: (node: Node) => boolean = isReady): string[] {
  const boots = new Map(fleet.nodes.filter(counts).map((node) => [node.metadata.name, bootIdOf(node)]));
  return fleet.reboots.flatMap(({ metadata: { name }, status }) =>
    holdsWatchdog(status, boots.get(name)) && !orderOfBoot(status, boots.get(name)) ? name : [],
  );
}

async function withdrawWitnesses({ api }: Session, { metadata }: NodeReboot): Promise<void> {
  const patch = { status: { watchdog: { witnesses: null } } };
  await api.patch(nodeReboots, metadata, patch, { subresource: 'status' }).catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
  });
}

/** An agent with no witnesses disarms. It must do so now: without its rights it never could, and its end is a reset. */
export async function disarmWatchdogs(session: Session, first: Fleet, force: boolean): Promise<Outcome[]> {
  const { clock, signal } = session;
  const watched = first.reboots.filter(({ status }) => status?.watchdog?.witnesses);
  const armed = stillArmed(first);
  if (watched.length + armed.length === 0) return [];
  for (const reboot of watched) await withdrawWitnesses(session, reboot);
  let fleet = await readFleet(session);
  for (const end = clock.monotonic() + PATIENCE_MS; stillArmed(fleet).length > 0 && clock.monotonic() < end;) {
    await sleep(clock, POLL_MS, signal);
    signal.throwIfAborted();
    fleet = await readFleet(session);
  }
  const left = stillArmed(fleet);
  if (left.length > 0 && !force) {
    throw new UserError(
      `the watchdog of ${shortList(left)} is still armed, and removing the agent would reset the node. ` +
        "Check that agent's log, and try again.",
    );
  }
  // A node that is down cannot answer, so it was not waited for.
  const unheard = stillArmed(fleet, () => true);
  if (unheard.length > 0)
    warn(
      `these nodes have not disarmed their watchdogs. If they are running, they will reset: ${shortList(unheard, 20)}`,
    );
  return armed
    .filter((name) => !left.includes(name))
    .map((name) => ({ name: `Node ${name}`, result: 'Done', message: 'watchdog disarmed' }));
}
