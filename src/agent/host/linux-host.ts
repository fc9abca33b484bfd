import type { Change } from '../../api/change.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import type { Boot, Host, Need } from '../ports.js';
import { otherChange } from '../report.js';
import { ChangeTracker, type Sources, type TrackerPorts } from './change-tracker.js';
import { type CommandCheck, needsRestartingCheck, sentinelCommandCheck } from './check-command.js';
import { readSmallFile } from './host-files.js';
import { type KernelState, readKernel } from './kernel.js';
import type { Needrestart, Staleness } from './needrestart.js';
import { recogniseSystem, USUAL_SENTINEL } from './os-release.js';
import type { Run } from './run-command.js';
import { readSentinel } from './sentinel.js';
import { unitWatch } from './unit-watch.js';
import { systemctlActions } from './units.js';

const FILE_PERIOD_MS = 10 * SECOND;
const COMMAND_PERIOD_MS = 5 * MINUTE;

export interface HostSettings {
  readonly bootIdFile: string;
  /** With neither this nor `sentinelCommand`, the operating system decides. */
  readonly sentinel?: string;
  readonly sentinelCommand?: readonly string[];
  readonly watchPaths: readonly string[];
  /** A reboot leaves the choice of a kernel to the boot loader. */
  readonly followsBootLoader: boolean;
  readonly periodMs?: number;
  readonly checkTimeoutMs: number;
  readonly unitStableForMs: number;
}

interface HostPorts extends TrackerPorts {
  readonly run: Run;
  readonly needrestart?: Needrestart;
  readonly busy: Host['busy'];
  readonly reboot: Host['reboot'];
}

interface Probes {
  readonly sentinels: readonly string[];
  readonly command?: CommandCheck;
}

export function readBootId(path: string): string {
  try {
    const id = readSmallFile(path, 4096)?.toString().trim() ?? '';
    if (!/^[!-~]{1,128}$/.test(id)) throw new Error(`${path} does not hold a boot ID`);
    return id;
  } catch (cause) {
    throw new Error(`cannot read --boot-id-file: ${messageOf(cause)}`, { cause });
  }
}

/** The real machine: its files, its commands and systemd. */
export class LinuxHost implements Host {
  readonly busy: Host['busy'];
  readonly reboot: Host['reboot'];
  readonly apply: Host['apply'];
  readonly watchUnits: Host['watchUnits'];
  readonly #settings: HostSettings;
  readonly #ports: HostPorts;
  readonly #tracker: ChangeTracker;
  #probes: Probes | undefined;
  #staleness: Staleness | undefined;

  constructor(settings: HostSettings, ports: HostPorts) {
    this.#settings = settings;
    this.#ports = ports;
    this.#tracker = new ChangeTracker({ watchPaths: settings.watchPaths, timeoutMs: settings.checkTimeoutMs }, ports);
    this.busy = ports.busy;
    this.reboot = ports.reboot;
    this.apply = systemctlActions(ports.run, ports.clock);
    this.watchUnits = unitWatch(settings.unitStableForMs, ports.run, ports.clock);
  }

  get checkPeriodMs(): number {
    const runsCommand = this.#probes?.command ?? this.#ports.needrestart;
    return this.#settings.periodMs ?? (runsCommand ? COMMAND_PERIOD_MS : FILE_PERIOD_MS);
  }

  bootId(): Promise<string> {
    return Promise.resolve(this.#settings.bootIdFile).then(readBootId);
  }

  describeBoot(): Boot {
    const { bootedAt, kernel, ...state } = this.#kernel();
    const notes = [...state.notes, ...(this.#staleness?.notes ?? [])];
    return { bootedAt, kernel, notes: notes.length > 0 ? notes : undefined };
  }

  async check(bootId: string, signal: AbortSignal): Promise<Need | undefined> {
    const stale = await this.#stale(bootId, signal);
    const need = await this.#need(bootId, stale, signal);
    const markApplied: Need['markApplied'] = async (actions) => {
      await need?.markApplied(actions);
      await this.#ports.needrestart?.countRestarts(stale, actions);
    };
    return need && { ...need, markApplied };
  }

  #kernel(): KernelState {
    const { followsBootLoader } = this.#settings;
    return readKernel({ view: this.#ports.view, followsBootLoader, found: this.#staleness?.kernel });
  }

  async #stale(bootId: string, signal: AbortSignal): Promise<Change[]> {
    if (!this.#ports.needrestart) return [];
    this.#staleness = await this.#ports.needrestart.check(bootId, signal);
    const { need } = this.#kernel();
    return [...(need === undefined ? [] : [otherChange(need)]), ...this.#staleness.changes];
  }

  async #need(bootId: string, stale: readonly Change[], signal: AbortSignal): Promise<Need | undefined> {
    let sources: Sources;
    try {
      const { sentinels, command } = (this.#probes ??= this.#chooseProbes());
      sources = { sentinels, stale, request: await command?.(signal) };
    } catch (error) {
      const need = await this.#needDespiteError(bootId, stale, signal).catch(() => undefined);
      if (need) return need;
      throw error;
    }
    return this.#tracker.check(bootId, sources, signal);
  }

  /** The usual sentinel is believed even on a system whose own sign cannot be read. Its absence says nothing there. */
  async #needDespiteError(bootId: string, stale: readonly Change[], signal: AbortSignal): Promise<Need | undefined> {
    if (this.#settings.sentinelCommand || !(await readSentinel(this.#ports.view, USUAL_SENTINEL))) return undefined;
    return this.#tracker.check(bootId, { sentinels: [USUAL_SENTINEL], stale }, signal);
  }

  #chooseProbes(): Probes {
    const { sentinel, sentinelCommand, checkTimeoutMs } = this.#settings;
    const { run, view } = this.#ports;
    if (sentinelCommand) return { sentinels: [], command: sentinelCommandCheck(sentinelCommand, run, checkTimeoutMs) };
    if (sentinel) return { sentinels: [sentinel] };
    const { sentinels, needsRestarting } = recogniseSystem(view);
    return { sentinels, command: needsRestarting ? needsRestartingCheck(run, checkTimeoutMs) : undefined };
  }
}
