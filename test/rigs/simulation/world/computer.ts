import type { Journal } from '../../../../src/agent/ports.js';
import type { MachineTruth } from '../../safety/evidence.js';
import type { Author } from '../../safety/history.js';
import type { Surroundings } from './surroundings.js';

export interface Patch {
  readonly id: string;
  /** A policy's rules may cover `containerd`, but never `kernel`. */
  readonly name: 'kernel' | 'containerd';
}

/** A machine as the kubelet and the agent that run on it see it. */
export interface Computer extends MachineTruth {
  readonly world: Surroundings;
  readonly isConnected: boolean;
  readonly isOnNetwork: boolean;
  readonly kernel: string;
  /** What its boot loader is set to. */
  readonly nextKernel: string;
  /** By the world's clock. */
  readonly bootedAt: number;
  patches: readonly Patch[];
  journal: Journal | undefined;
  /** Gives the cause if it fails. */
  rebootCommand(author: Author): string | undefined;
  restartUnit(author: Author): Error | undefined;
}
