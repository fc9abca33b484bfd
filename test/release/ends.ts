/** What the world must look like when a fixture has been carried on. All counts include what the release did. */
export interface End {
  /** What it must be seen waiting for, with nothing done, before a person steps in. */
  readonly waitsFor?: 'SecretUnavailable' | 'NodeFenceLimit' | 'Held' | 'Failed' | 'Halted';
  /** By outlet. Unset: none is switched. */
  readonly switches?: Readonly<Record<string, readonly string[]>>;
  readonly machine: 'running' | 'hung' | 'off';
  readonly boots: number;
  readonly rebootCommands?: number;
  readonly restarts?: number;
  readonly pod: 'stays' | 'released' | 'evicted';
  /** The condition `Succeeded` of its remediation, unless that is being deleted. */
  readonly succeeded?: 'True' | 'False';
  /** What stays on the Node, besides the labels that it came with. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: readonly string[];
}

const CYCLE = ['off', 'on'];
const FENCED: End = { switches: { main: CYCLE }, machine: 'running', boots: 1, pod: 'released', succeeded: 'True' };
const NOT_FENCED: End = { machine: 'hung', boots: 0, pod: 'stays', succeeded: 'False' };
const LEFT_OFF: End = { ...FENCED, switches: { main: ['off'] }, machine: 'off', boots: 0 };
const REBOOTED: End = { machine: 'running', boots: 1, rebootCommands: 1, pod: 'evicted' };
const MARKED: End = {
  ...REBOOTED,
  labels: { rebooting: 'no' },
  annotations: ['weave.works/kured-most-recent-reboot-needed'],
};
const RESTARTED: End = { machine: 'running', boots: 0, restarts: 1, pod: 'stays' };

/** By `<scenario>/<moment>`, or else by scenario. */
const ENDS: Readonly<Record<string, End>> = {
  fence: FENCED,
  'fence/created': { ...FENCED, waitsFor: 'SecretUnavailable' },
  'fence/waiting-for-secret': { ...FENCED, waitsFor: 'SecretUnavailable' },
  // This is the node's second fence.
  'fence/waiting-for-limit': {
    ...FENCED,
    waitsFor: 'NodeFenceLimit',
    switches: { main: [...CYCLE, ...CYCLE] },
    boots: 2,
  },
  'fence-retried': FENCED,
  'fence-fallback': { ...FENCED, switches: { left: CYCLE, right: CYCLE } },
  'fence-failed': NOT_FENCED,
  'fence-wrong-machine': { ...NOT_FENCED, switches: { main: CYCLE }, machine: 'running' },
  'fence-deleted': { ...FENCED, pod: 'stays' },
  'fence-off': LEFT_OFF,
  'fence-fabric': { ...LEFT_OFF, machine: 'hung' },
  'fence-cycle': FENCED,
  // What was stored cannot tell these two apart, so neither is repeated or trusted.
  'fence-cycle/attempt-open': NOT_FENCED,
  'fence-cycle/attempt-landed': { ...FENCED, pod: 'stays', succeeded: 'False' },
  // The agent cycled the machine and then failed. 0.1.0 stored that as an attempt to repeat.
  'fence-cycle-failed': { ...FENCED, pod: 'stays', succeeded: 'False' },
  'fence-by-hand': { ...LEFT_OFF, switches: {} },
  'device-check': { machine: 'running', boots: 0, pod: 'stays' },

  reboot: MARKED,
  'reboot/held': { ...MARKED, waitsFor: 'Held' },
  'reboot-request': REBOOTED,
  'reboot-backed-off': REBOOTED,
  // The first command failed.
  'reboot-failed': { ...REBOOTED, waitsFor: 'Failed', rebootCommands: 2 },
  'reboot-failed/halted': { ...REBOOTED, waitsFor: 'Halted', rebootCommands: 2 },
  'reboot-escalated': { ...REBOOTED, switches: { main: CYCLE } },
  'restart-for-package': RESTARTED,
  // The agent stopped in mid-action, and may not repeat it.
  'restart-for-package/running': { ...REBOOTED, restarts: 1 },
  'restart-for-file': RESTARTED,
  'restart-for-file/held': { ...RESTARTED, waitsFor: 'Held' },
  'restart-failed': { ...REBOOTED, restarts: 1 },
};

export function endOf(fixture: string): End {
  const end = ENDS[fixture] ?? ENDS[fixture.replace(/\/.*/, '')];
  if (!end) throw new Error(`test/release/ends.ts does not say how ${fixture} must end`);
  return end;
}
