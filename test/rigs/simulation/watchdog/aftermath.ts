import { nodes } from '../../../../src/api/builtin.js';
import { remediations } from '../../../../src/api/fencing-vocabulary.js';
import { maintenanceRequests } from '../../../../src/api/maintenance-vocabulary.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import type { Witness } from '../../../../src/api/watchdog.js';
import { MINUTE, SECOND } from '../../../../src/utils/duration.js';
import { toTimestamp } from '../../../../src/utils/timestamp.js';
import { edit, forceDelete } from '../incidents/incident.js';
import { untilRight } from '../until-right.js';
import { podsOn } from '../world/kubelet.js';
import { fence } from './incidents.js';
import type { GuardedMachine } from './machine.js';
import type { Site } from './site.js';
import type { Stage } from './stage.js';

const LOOK_EVERY_MS = 2 * SECOND;
/** The repair stops the renewal of lasting faults, and they end within this time. */
const FAULTS_END_MS = 6 * SECOND;

const runUntilRight = untilRight(LOOK_EVERY_MS);

function undecidedFences({ store }: Site): string[] {
  return store.all(remediations).flatMap(({ metadata, status }) => {
    const { phase = 'Pending' } = status?.fencing ?? {};
    return phase === 'Finished' || phase === 'PoweringOn' ? [] : `${metadata.name} is still ${phase}`;
  });
}

function restartKubelet({ world }: Stage, machine: GuardedMachine): void {
  const isAtWork = machine.beatingSince !== undefined && world.store.get(nodes, machine.name) !== undefined;
  if (isAtWork || !machine.isConnected || machine.isShuttingDown) return;
  machine.kubelet.stop();
  machine.kubelet.start(true);
}

/** What an administrator does in the morning. */
function repair(stage: Stage, machine: GuardedMachine): void {
  const { world } = stage;
  const { name, orderedAt = Infinity } = machine;
  const { watchdog, failure } = world.store.get(nodeReboots, name)?.status ?? {};
  machine.switchOn('mains');
  // An order is final for its boot. If it was wiped before the node saw it, the witnesses still refuse that boot.
  const isSpared = orderedAt < world.now - 2 * MINUTE && !watchdog?.order;
  if (isSpared) world.count('boots that outlived a wiped order');
  if (machine.state === 'hung' || isSpared) machine.boot();
  restartKubelet(stage, machine);
  if (failure) edit(world, nodeReboots, { name }, { spec: { unlockedAt: toTimestamp(world.now) } });
}

function isBack({ thread, isStopping, isShuttingDown, beatingSince, world }: GuardedMachine): boolean {
  const isFree = thread?.isAlive === true && world.now >= thread.frozenUntil && !thread.isCutOff;
  return isFree && !isStopping && !isShuttingDown && beatingSince !== undefined;
}

function shownBoot({ store }: Site, name: string): string | undefined {
  return store.get(nodes, name)?.status?.nodeInfo?.bootID;
}

function whyNotArmed({ world, machines }: Stage, machine: GuardedMachine): string | undefined {
  const { name, thread, timer, bootId } = machine;
  const { agent, work, watchdog } = world.store.get(nodeReboots, name)?.status ?? {};
  if (!isBack(machine)) return 'is not back';
  if (work ?? watchdog?.order) return 'still has work or an order';
  if (!machine.hasWatchdog) return undefined;
  const { arming, bootId: reported } = agent?.watchdog ?? {};
  if (timer.holder !== thread || reported !== bootId || !arming) return 'is not armed';
  // Boot IDs have no order, so while two differ, no controller can tell which boot it would have to end.
  if (shownBoot(world, name) !== bootId) return 'has a Node that shows another boot';
  const isThere = ({ node, address, publicKey }: Witness): boolean => {
    const other = machines.get(node)?.thread;
    return other?.address === address && other.key === publicKey;
  };
  return arming.witnesses.every(isThere) ? undefined : 'has a witness that is gone';
}

function unarmed(stage: Stage): string[] {
  const { world, machines } = stage;
  // No BMC answers, so none of them could switch its machine on again.
  for (const { metadata, status } of world.store.all(remediations))
    if (status?.fencing?.phase === 'PoweringOn' || !metadata.ownerReferences)
      forceDelete(world, remediations, metadata);
  for (const { metadata, status } of world.store.all(maintenanceRequests))
    if (status?.phase === 'Failed') world.store.delete(maintenanceRequests, metadata);
  return [...machines.values()].flatMap((machine) => {
    repair(stage, machine);
    const why = whyNotArmed(stage, machine);
    return why ? `${machine.name} ${why}` : [];
  });
}

/** A dead node that was armed, and whose witnesses live, must be released. */
async function lastDeath(stage: Stage, machine: GuardedMachine): Promise<void> {
  const { world } = stage;
  world.note(machine.name, 'LOSES ITS POWER, AND MUST BE RELEASED');
  machine.switchOff('mains');
  // With the default patience, because a witness may still be waiting for the reply to a request that was lost.
  fence(stage, machine, { timeout: undefined, retrycount: undefined });
  await runUntilRight(world, 'Settling', 5 * MINUTE, () =>
    podsOn(world, machine.name).map(({ metadata }) => `pod ${metadata.name} is not released`),
  );
  world.count('deaths in calm weather that ended in a release');
}

/** Fences end while the faults go on. After a repair, every node must be armed again. */
export async function aftermath(stage: Stage): Promise<void> {
  const { world, parts, machines } = stage;
  await world.loop.runFor(Math.max(0, world.apiOutages.lastEnd - world.now));
  await runUntilRight(world, 'Settling', 15 * MINUTE, () => undecidedFences(world));
  world.note('a person', 'REPAIRS THE CLUSTER');
  world.isRepaired = true;
  const repairedAt = world.now;
  await runUntilRight(world, 'Settling', 10 * MINUTE, () => unarmed(stage));
  const machine = machines.get('a');
  if (!machine || parts.join() !== 'fencing' || !world.random.chance(0.1)) return;
  await world.loop.runFor(Math.max(0, repairedAt + FAULTS_END_MS - world.now));
  await runUntilRight(world, 'Settling', 10 * MINUTE, () => unarmed(stage));
  if (!world.violation) await lastDeath(stage, machine);
}
