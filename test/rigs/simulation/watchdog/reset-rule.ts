import type { Witness } from '../../../../src/api/watchdog.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { GuardedMachine } from './machine.js';
import type { Stage } from './stage.js';
import { Thread } from './thread.js';

/** A fault that ended longer ago explains no reset. That is time enough for a read that hangs, another read and a feed. */
const RECOVERY_MS = 8 * SECOND;

/** Any one witness may be away, and the node must still get its permits. */
function lacksWitnesses({ network }: Stage, thread: Thread, since: number): boolean {
  const isAway = ({ address, publicKey }: Witness): boolean => {
    const station = network.stations.get(address);
    const key = (station instanceof Thread ? station.key : undefined) ?? publicKey;
    return key !== publicKey || (thread.missed.get(address) ?? -Infinity) >= since;
  };
  return thread.api.witnessSets.some((witnesses) => witnesses.filter(isAway).length > 1);
}

/** Undefined if nothing but the API server has failed the machine. */
function causeOfReset(stage: Stage, machine: GuardedMachine, since: number): string | undefined {
  const { thread } = machine;
  if (machine.orderedAt !== undefined) return 'a fence order';
  if (machine.state === 'hung') return 'a hang';
  if (machine.isOrphaned || (thread?.isHeir && thread.startedAt >= since)) return 'a crash of the agent';
  if (!thread?.isAlive) return undefined;
  if (thread.frozenUntil >= since) return 'a stall of the agent';
  if (thread.api.failedAt < since) return undefined;
  // Until then, its predecessor's write may land, and it cannot know which witnesses to ask.
  if (thread.isHeir && !thread.api.hasWritten) return 'a crash of the agent, with no API server';
  return lacksWitnesses(stage, thread, since) ? 'the loss of both the API server and two witnesses' : undefined;
}

/** Every reset must have a cause. One with none breaks S10 if the API server was away, and Disarming if it was not. */
export function watchResets(stage: Stage): void {
  const { world } = stage;
  for (const machine of stage.machines.values()) {
    machine.onFire = () => {
      const { name, thread } = machine;
      const since = world.now - RECOVERY_MS;
      const cause = causeOfReset(stage, machine, since);
      const hadApi = (thread?.api.failedAt ?? -Infinity) < since;
      if (cause) world.count(`resets for ${cause}`);
      else if (hadApi) world.violate('Disarming', `${name} was reset, though nothing had failed it`);
      else world.violate('S10', `${name} was reset, though only the API server had failed it`);
    };
  }
}
