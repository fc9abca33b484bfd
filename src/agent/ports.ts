import type { PlannedAction } from '../api/action.js';
import type { AgentReport, Claim } from '../api/agent-report.js';
import type { Change } from '../api/change.js';
import type { KubeApi } from '../kube/api.js';
import type { Clock } from '../utils/clock.js';
import type { Logger } from '../utils/logger.js';

/** What is due on a host. */
export interface Need {
  /** Differs after each further change. */
  readonly id: string;
  readonly reason: string;
  readonly changes: readonly Change[];
  /** Remembers, for this boot, that these actions have dealt with exactly these changes. */
  markApplied(actions: readonly PlannedAction[]): Promise<void>;
}

export type Boot = Pick<AgentReport, 'bootedAt' | 'kernel' | 'notes'>;

/** The host has refused a reboot because it is busy, and nothing has happened. */
export class HostBusyError extends Error {}

/** The machine. The agent never calls `check` and `markApplied` at the same time. */
export interface Host {
  readonly checkPeriodMs: number;
  bootId(): Promise<string>;
  /** Undefined if nothing is due. Throws if it cannot tell. */
  check(bootId: string, signal: AbortSignal): Promise<Need | undefined>;
  /** Asked after each check. It leaves out what it cannot tell. */
  describeBoot(): Boot;
  /** Names what must not be interrupted now, if anything. Throws if it cannot tell. */
  busy(): Promise<string | undefined>;
  /** Gives a cause, or throws a `HostBusyError`, only if the reboot is certainly not happening. */
  reboot(signal: AbortSignal): Promise<string | undefined>;
  /** Carries out a `DaemonReload`, `Reload` or `Restart` within its limit. Throws if that did not work. */
  apply(action: PlannedAction, signal: AbortSignal): Promise<void>;
  /** Watches the units for a while. Throws if one does not stay up. */
  watchUnits(units: readonly string[], after: 'actions' | 'boot', signal: AbortSignal): Promise<void>;
}

/** How far the agent got with its last order. */
export interface Journal {
  readonly claim: Claim;
  readonly reboot: boolean;
  /** False is the only proof that the order has not been acted on. */
  readonly begun: boolean;
}

export interface Store<T> {
  /** Undefined if nothing was saved. Throws if what was saved is damaged. */
  load(): Promise<T | undefined>;
  /** All or nothing, and on the disk when it resolves. */
  save(value: T): Promise<void>;
}

export interface AgentPorts {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly log: Logger;
  readonly newId: () => string;
  readonly host: Host;
  readonly journal: Store<Journal>;
}

export interface AgentSettings {
  readonly nodeName: string;
  readonly allowedUnits: readonly string[];
  /** A `Watchdog` runs beside the agent. */
  readonly hasWatchdog?: boolean;
}
