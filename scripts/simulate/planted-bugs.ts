import type { Rule } from '../../test/rigs/safety/evidence.js';

/** A change to the product that breaks a rule. It is made only in the simulation's own bundle. */
export interface PlantedBug {
  readonly rule: Rule;
  readonly file: string;
  readonly right: string;
  readonly wrong: string;
}

export const PLANTED_BUGS: Readonly<Record<string, PlantedBug>> = {
  'fences-blind': {
    rule: 'S1',
    file: 'src/controllers/fencing/power-off.ts',
    right: 'if (!failure) return seenOff',
    wrong: 'if (!failure || !pass.signal.aborted) return seenOff',
  },
  'trusts-off': {
    rule: 'S1',
    file: 'src/controllers/fencing/power-off.ts',
    right: "reading.power === 'On' ? { message,",
    wrong: 'false ? { message,',
  },
  'asks-once': {
    rule: 'S1',
    file: 'src/decisions/fencing/next-step.ts',
    right: "state.proof === 'Status' && !facts.hasSeenOff",
    wrong: 'false',
  },
  'any-node-uid': {
    rule: 'S2',
    file: 'src/controllers/fencing/pass.ts',
    right: 'node?.metadata.uid === this.state.nodeUid ? node : undefined',
    wrong: 'node',
  },
  'shared-plug': {
    rule: 'S2',
    file: 'src/fence/device.ts',
    right: '![...values.values()].some(({ nodeSpecific }) => nodeSpecific)',
    wrong: 'false',
  },
  'no-watch-for-late-off': {
    rule: 'S3',
    file: 'src/decisions/fencing/power-on.ts',
    right: 'round.beganAt < watchUntil',
    wrong: 'false',
  },
  'finalizer-goes-early': {
    rule: 'S3',
    file: 'src/decisions/fencing/next-step.ts',
    right: 'isOverruled || isSaidOffForGood(facts)',
    wrong: 'isOverruled || deletionTimestamp',
  },
  'no-finalizer': {
    rule: 'S3',
    file: 'src/controllers/fencing/pass.ts',
    right: 'withFinalizer(current, FENCING_FINALIZER)',
    wrong: 'current',
  },
  'forgets-the-request': {
    rule: 'S4',
    file: 'src/decisions/reboot/work/after-order.ts',
    right: 'work.requestId ?? handledRequest',
    wrong: 'handledRequest',
  },
  'repeats-a-cycle': {
    rule: 'S4',
    file: 'src/decisions/fencing/transitions.ts',
    right: "devices.every(({ command }) => command === 'off')",
    wrong: 'true',
  },
  'forgets-the-journal': {
    rule: 'S4',
    file: 'src/agent/performer.ts',
    right: 'const journal = await this.#ports.journal.load();',
    wrong: 'const kept = await this.#ports.journal.load(); const journal = kept && { ...kept, begun: false };',
  },
  'ignores-dead-nodes': {
    rule: 'S5',
    file: 'src/decisions/reboot/standing.ts',
    right: "if (isDown) return 'NotReady';",
    wrong: '',
  },
  'ignores-fences': {
    rule: 'S5',
    file: 'src/decisions/reboot/standing.ts',
    right: "if (isFenced) return 'Fencing';",
    wrong: '',
  },
  'overruns-the-window': {
    rule: 'S5',
    file: 'src/decisions/reboot/work/advance.ts',
    right: "policy.spec.schedule.onClose === 'Finish' &&",
    wrong: '',
  },
  'takes-any-cordon': {
    rule: 'S6',
    file: 'src/decisions/reboot/marks.ts',
    right: 'ours || !current || undefined',
    wrong: 'true',
  },
  'keeps-the-lease': {
    rule: 'S6',
    file: 'src/controllers/reboot/effects.ts',
    right: 'else if (!mayBeEarly)',
    wrong: 'else if (work && !mayBeEarly && !work.escalation)',
  },
  'shows-output': {
    rule: 'S7',
    file: 'src/fence/device-calls.ts',
    right: 'showOutput(run.output, device.secrets)',
    wrong: 'showOutput(run.output, [])',
  },
  'ignores-policy-faults': {
    rule: 'S8',
    file: 'src/decisions/reboot/obstacles.ts',
    right: 'faults.length > 0 && {',
    wrong: 'false && {',
  },
  'hides-a-failed-check': {
    rule: 'S8',
    file: 'src/decisions/reboot/next-status.ts',
    right: 'if (failed) return { waitingFor: [failed] };',
    wrong: '',
  },
};
