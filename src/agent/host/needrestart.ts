import type { PlannedAction } from '../../api/action.js';
import type { Change } from '../../api/change.js';
import { fullUnitName, hasUnitSuffix, isUnitName } from '../../api/unit-name.js';
import { messageOf } from '../../utils/errors.js';
import type { Logger } from '../../utils/logger.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { Store } from '../ports.js';
import { otherChange } from '../report.js';
import { type Findings, parseNeedrestart } from './needrestart-output.js';
import { describeOutcome, type Run } from './run-command.js';

/** The first restart may have come between two updates. */
const MAX_RESTARTS = 2;

// `-c -` reads the configuration from standard input.
const COMMAND = ['needrestart', '-b', '-r', 'l', '-c', '-'];

/**
 * The host's own configuration, with two changes that keep pods out of it:
 * - The scan of interpreters is off. Before version 3.8 it lets any process become root (CVE-2024-48990, -48991, -48992
 *   and -11003), and the version does not show a backported fix.
 * - Pods' processes are taken out of its table. It would blame the runtime for a program that a pod has deleted, so any
 *   pod could get its node rebooted.
 */
const CONFIGURATION = String.raw`
die "it must run as root\n" if $<;
open(my $own, '<', '/etc/needrestart/needrestart.conf') or die "/etc/needrestart/needrestart.conf: $!\n";
eval do { local $/; <$own> };
die $@ if $@;
$nrconf{interpscan} = 0;
sub is_in_pod { open(my $groups, '<', "/proc/$_[0]/cgroup") or return 0; grep { m{kubepods|/pod[0-9a-f-]{32}} } <$groups> }
my $processes = nr_ptable();
delete @$processes{ grep { is_in_pod($_) } keys %$processes } unless is_in_pod(1);
`;

/** What keeps a finding that no action cures from being acted on for ever. */
export interface Attempts {
  readonly bootId: string;
  /** For each unit that is still stale, how often it was restarted since it last was not. */
  readonly restarts: Readonly<Record<string, number>>;
  /** The old microcode, and the boot in which it was first found. */
  readonly microcode?: { readonly revisions: string; readonly bootId: string };
}

interface NeedrestartPorts {
  readonly run: Run;
  readonly store: Store<Attempts>;
  readonly log: Logger;
}

export interface Staleness {
  readonly changes: readonly Change[];
  readonly notes: readonly string[];
  readonly kernel: Findings['kernel'];
}

function serviceChanges(name: string, { restarts }: Attempts): Change[] {
  // The managers of people's logins.
  if (name === 'systemd-user') return [];
  if (!hasUnitSuffix(name) || !isUnitName(name)) return [otherChange(`${name} runs old code`)];
  const count = restarts[name] ?? 0;
  // Such as a runtime's shims, which outlive its restart.
  if (count >= MAX_RESTARTS) return [otherChange(`${name} still runs old code after ${count} restarts`)];
  return [{ kind: 'Unit', name, change: 'Modified' }];
}

function stillOpen(before: Attempts | undefined, { services, microcode }: Findings, bootId: string): Attempts {
  const restarts = Object.entries(before?.bootId === bootId ? before.restarts : {});
  const old = microcode?.state === 'old' ? { revisions: microcode.revisions, bootId } : undefined;
  return {
    bootId,
    restarts: Object.fromEntries(restarts.filter(([unit]) => services.includes(unit))),
    microcode: old && (before?.microcode?.revisions === old.revisions ? before.microcode : old),
  };
}

function stalenessOf(found: Findings, attempts: Attempts): Staleness {
  const changes = found.services.flatMap((name) => serviceChanges(name, attempts));
  const notes = (['kernel', 'microcode'] as const)
    .filter((part) => found[part]?.state === 'unknown')
    .map((part) => `needrestart cannot tell whether the ${part} is current`);
  const { microcode } = attempts;
  if (microcode?.bootId === attempts.bootId) changes.push(otherChange(`microcode ${microcode.revisions}`));
  else if (microcode) notes.push(`Microcode ${microcode.revisions}, but a reboot did not load it`);
  return { changes, notes, kernel: found.kernel };
}

/** Asks needrestart what runs old code. It restarts nothing itself. */
export class Needrestart {
  readonly #ports: NeedrestartPorts;
  readonly #timeoutMs: number;
  #attempts: Attempts | undefined;

  constructor(timeoutMs: number, ports: NeedrestartPorts) {
    this.#timeoutMs = timeoutMs;
    this.#ports = ports;
  }

  /** Throws if it cannot tell. */
  async check(bootId: string, signal: AbortSignal): Promise<Staleness> {
    const found = await this.#ask(signal);
    this.#attempts ??= await this.#load();
    const attempts = stillOpen(this.#attempts, found, bootId);
    await this.#save(attempts);
    return stalenessOf(found, attempts);
  }

  /** These actions were carried out for these changes. */
  async countRestarts(changes: readonly Change[], actions: readonly PlannedAction[]): Promise<void> {
    if (!this.#attempts) return;
    const restarted = actions.flatMap(({ type, unit = '' }) => (type === 'Restart' ? fullUnitName(unit) : []));
    const restarts = { ...this.#attempts.restarts };
    for (const { kind, name } of changes) {
      if (kind === 'Unit' && restarted.includes(name)) restarts[name] = (restarts[name] ?? 0) + 1;
    }
    await this.#save({ ...this.#attempts, restarts });
  }

  async #ask(signal: AbortSignal): Promise<Findings> {
    const options = { timeoutMs: this.#timeoutMs, signal, env: { LC_ALL: 'C' }, input: CONFIGURATION };
    const outcome = await this.#ports.run(COMMAND, options);
    if (outcome.kind === 'unstarted') {
      throw new Error(`needrestart ${outcome.cause}. Install it on the host, and use --host-exec=nsenter in a pod.`);
    }
    if (outcome.kind !== 'exited' || outcome.code !== 0) throw new Error(`needrestart ${describeOutcome(outcome)}`);
    try {
      if (outcome.isCut) throw new Error('it is too long');
      return parseNeedrestart(outcome.stdout);
    } catch (cause) {
      const advice = 'Run "needrestart -b" on the host to see it.';
      throw new Error(`cannot read the output of needrestart: ${messageOf(cause)}. ${advice}`, { cause });
    }
  }

  async #load(): Promise<Attempts | undefined> {
    try {
      return await this.#ports.store.load();
    } catch (error) {
      this.#ports.log.warn(
        { error: messageOf(error) },
        'cannot read which restarts were tried, so they may be tried again',
      );
      return undefined;
    }
  }

  async #save(attempts: Attempts): Promise<void> {
    if (!sameJson(attempts, this.#attempts)) await this.#ports.store.save(attempts);
    this.#attempts = attempts;
  }
}
