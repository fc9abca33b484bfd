import type { FenceAction, FenceMethod } from '../api/fencing-spec.js';
import { WATCHDOG_AGENT } from '../api/watchdog-vocabulary.js';
import type { AgentMetadata } from './metadata.js';

/** How a device is driven. */
interface Procedure {
  readonly method: FenceMethod;
  /** The action that fences. */
  readonly command: FenceAction;
  /** Its `status` and `on` mean what they say, so a machine that it left off can be switched on. */
  readonly canSwitchOn: boolean;
}

const FENCES_NOTHING = /^fence_(heuristics_.*|ack_manual)$/;

/** What is wrong with an agent's name, whatever is installed. */
export function agentNameProblem(agent: string): string | undefined {
  if (!/^fence_[\w-][\w.-]{0,63}$/.test(agent)) {
    return 'must be the bare name of a fence agent, such as fence_ipmilan, with no folder';
  }
  return FENCES_NOTHING.test(agent) ? `${agent} reports success without fencing anything` : undefined;
}

interface ProcedureRequest {
  readonly agent: string;
  readonly action: FenceAction;
  /** The option `method`. */
  readonly method?: string;
}

/** A string says why the agent cannot do what is requested. */
export function chooseProcedure(
  { agent, action, method }: ProcedureRequest,
  metadata: AgentMetadata,
): Procedure | string {
  if (agent === WATCHDOG_AGENT) {
    // Its command counts as an `off`, because a second one changes nothing.
    if (action === 'reboot') return { method: 'Watchdog', command: 'off', canSwitchOn: false };
    return `${agent} resets a machine and cannot leave it off. Remove --action.`;
  }
  const has = (...wanted: string[]): boolean => wanted.every((name) => metadata.actions.includes(name));
  // The status of sbd is that of a message slot, not of the machine.
  const confirms = has('off', 'status') && agent !== 'fence_sbd';
  const canSwitchOn = confirms && has('on') && !metadata.isFabric;
  if (metadata.isFabric) {
    if (action === 'off' && confirms) return { method: 'Fabric', command: 'off', canSwitchOn };
    return `${agent} cuts a node off and cannot reboot it. Set --action to off; rekindle never reconnects a node.`;
  }
  if (action === 'off' ? confirms : canSwitchOn && method?.toLowerCase() !== 'cycle') {
    return { method: 'Power', command: 'off', canSwitchOn };
  }
  // The `off` of kdump only waits to hear that the kernel has crashed. The machine then reboots by itself.
  const command = agent === 'fence_kdump' ? 'off' : action;
  return has(command) ? { method: 'Unconfirmed', command, canSwitchOn } : `${agent} has no action ${command}`;
}
