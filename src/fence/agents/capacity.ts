import { availableParallelism, totalmem } from 'node:os';

interface Resources {
  readonly cores: number;
  readonly memoryBytes: number;
}

const MIB = 1024 * 1024;
const CONTROLLER_BYTES = 256 * MIB;
/** An agent on the common library, with its supervisor and a helper such as ipmitool. */
const AGENT_BYTES = 32 * MIB;
/** An agent mostly waits for its device. It takes about a tenth of a second of CPU to start. */
const AGENTS_PER_CORE = 11;
/** With fewer, one dead device would hold up all others. */
const FEWEST = 4;

/** Within the limits of our cgroup. */
export function resourcesAtHand(): Resources {
  return { cores: availableParallelism(), memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity) };
}

export function processesThatFit({ cores, memoryBytes }: Resources): number {
  const byMemory = Math.floor((memoryBytes - CONTROLLER_BYTES) / AGENT_BYTES);
  return Math.max(FEWEST, Math.min(cores * AGENTS_PER_CORE, byMemory));
}
