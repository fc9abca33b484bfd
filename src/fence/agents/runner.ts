import type { MetadataLookup } from '../metadata.js';

export interface AgentCall {
  readonly agent: string;
  readonly action: 'off' | 'on' | 'reboot' | 'status';
  /** By their names on standard input. */
  readonly options: Readonly<Record<string, string>>;
  /** 0: no limit. */
  readonly timeoutMs: number;
  /** Ends the agent at once. */
  readonly signal: AbortSignal;
}

export interface AgentRun {
  /** After any end but `exited`, the state of the power is unknown. */
  readonly end: 'exited' | 'timedOut' | 'flooded' | 'aborted' | 'broken';
  /** Only if it exited. */
  readonly code?: number;
  /** The last whole lines of its output. They may hold secrets. */
  readonly output: string;
}

/** The installed fence agents. */
export interface FenceAgents {
  readonly metadata: MetadataLookup;
  /** Resolves when the agent and all its children have been ended. */
  run(call: AgentCall): Promise<AgentRun>;
}
