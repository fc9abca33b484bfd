import type { PlantedBug } from './planted-bug.js';
import { HEALTH_BUGS } from './health-bugs.js';
import { MAINTENANCE_BUGS } from './maintenance-bugs.js';
import { STAGE_BUGS } from './stage-bugs.js';
import { RECORD_BUGS } from './record-bugs.js';
import { WATCHDOG_BUGS } from './watchdog-bugs.js';

export const PLANTED_BUGS: Readonly<Record<string, PlantedBug>> = {
  'fences-blind': {
    rule: 'S1',
    file: 'src/decisions/fencing/powering-off.ts',
    right: 'if (!first) return succeeded',
    wrong: "if (!first || first.cause === 'Failed') return succeeded",
  },
  'trusts-off': {
    rule: 'S1',
    file: 'src/decisions/fencing/powering-off.ts',
    right: "!status || status.power === 'Off'",
    wrong: "!status || status.power !== 'Unknown'",
  },
  'asks-once': {
    rule: 'S1',
    file: 'src/decisions/fencing/releasing.ts',
    right: 'monotonic - (recent.provenAt ?? -Infinity) < PROOF_LASTS_MS',
    wrong: 'true',
  },
  'taints-too-early': {
    rule: 'S1',
    file: 'src/decisions/fencing/releasing.ts',
    right: 'monotonic >= cacheLagsUntil',
    wrong: 'true',
  },
  'takes-a-boot-for-a-fence': {
    rule: 'S1',
    file: 'src/decisions/fencing/powering-off.ts',
    right: '  if (state.attempt?.repeatable) return askDevices',
    wrong:
      "  if (state.levels[0].devices[0].parameters.method === 'cycle' && bootIdOf(facts.node) !== state.bootId)  return store({ ...state, phase: 'Releasing', proof: 'ExitCode', attempt: undefined });   if (state.attempt?.repeatable) return askDevices",
    also: [
      {
        file: 'src/decisions/fencing/releasing.ts',
        right: "hasRebooted(facts) || (state.proof === 'Person' && isReady(node))",
        wrong: 'isReady(node)',
      },
      {
        file: 'src/decisions/fencing/releasing.ts',
        right: 'if (memory.silence) {',
        wrong: "if (state.proof === 'ExitCode') return { recent }; if (memory.silence) {",
      },
    ],
  },
  'trusts-the-node-clock': {
    rule: 'S1',
    file: 'src/decisions/fencing/node-lease.ts',
    right: "(readyCondition(node)?.status ?? 'Unknown') !== 'Unknown'",
    wrong: "readyCondition(node)?.status === 'True'",
    also: [
      {
        file: 'src/decisions/fencing/node-lease.ts',
        right: 'if (renewalStoredAt === undefined) return true;',
        wrong: 'return true;',
      },
    ],
  },
  'resumes-a-suspended-machine': {
    rule: 'S1',
    file: 'src/decisions/fencing/powering-off.ts',
    right: 'return offMayBeSuspended &&',
    wrong: 'return false &&',
  },
  'any-node-uid': {
    rule: 'S2',
    file: 'src/controllers/fencing/objects.ts',
    right: 'object?.metadata.uid === nodeUid ? object : undefined',
    wrong: 'object',
  },
  'shared-plug': {
    rule: 'S2',
    file: 'src/fence/device.ts',
    right: '![...values.values()].some(({ nodeSpecific }) => nodeSpecific)',
    wrong: 'false',
  },
  'one-address-for-two-nodes': {
    rule: 'S2',
    file: 'src/fence/device.ts',
    right: 'shared.length > 0',
    wrong: 'false',
  },
  'ignores-the-uuid': {
    rule: 'S2',
    file: 'src/decisions/fencing/identity.ts',
    right: 'owner !== undefined && owner !== nodeName',
    wrong: 'false',
  },
  'no-watch-for-late-off': {
    rule: 'S3',
    file: 'src/decisions/fencing/powering-on.ts',
    right: 'Math.max(timeOf(state.retryAt), lastOffLandsAt(facts))',
    wrong: 'timeOf(state.retryAt)',
  },
  'finalizer-goes-early': {
    rule: 'S3',
    file: 'src/decisions/fencing/powering-on.ts',
    right: 'isOverruled || isConfirmedForGood(facts)',
    wrong: 'isOverruled || deletionTimestamp',
  },
  'no-finalizer': {
    rule: 'S3',
    file: 'src/controllers/fencing/objects.ts',
    right: 'withFinalizer(current, FENCING_FINALIZER)',
    wrong: 'current',
  },
  'waits-for-ever-for-the-lease': {
    rule: 'S3',
    file: 'src/decisions/fencing/confirming.ts',
    right: 'if (now >= timeOf(state.releaseDeadline)) return { state: unconfirmed(facts, cause) };',
    wrong: '',
  },
  'forgets-a-plug': {
    rule: 'S3',
    file: 'src/fence/agents/calls.ts',
    right: 'hasSeveralPlugs ? plugs',
    wrong: 'false ? plugs',
  },
  'forgets-the-request': {
    rule: 'S4',
    file: 'src/decisions/reboot/work/after-order.ts',
    right: 'work.requestId ?? handledRequest',
    wrong: 'handledRequest',
  },
  'repeats-a-cycle': {
    rule: 'S4',
    file: 'src/decisions/fencing/attempts.ts',
    right: "wasOff === true || command === 'off'",
    wrong: 'true',
  },
  'retries-a-failed-cycle': {
    rule: 'S4',
    file: 'src/decisions/fencing/powering-off.ts',
    right: 'if (!state.attempt?.repeatable) {',
    wrong: 'if (false) {',
    also: [
      {
        file: 'src/decisions/fencing/powering-off.ts',
        right: "command === 'reboot' && switchedAt(state, path)?.watchUntil",
        wrong: 'false',
      },
    ],
  },
  'forgets-the-journal': {
    rule: 'S4',
    file: 'src/agent/performer.ts',
    right: 'const journal = await this.#ports.journal.load();',
    wrong: 'const kept = await this.#ports.journal.load(); const journal = kept && { ...kept, begun: false };',
  },
  'ignores-dead-nodes': {
    rule: 'S5',
    file: 'src/decisions/reboot/availability.ts',
    right: "if (isDown) return hasLostNetwork(facts) ? 'NetworkUnavailable' : 'NotReady';",
    wrong: '',
  },
  'ignores-etcd': {
    rule: 'S5',
    file: 'src/api/node.ts',
    right: "etcd: ['node-role.kubernetes.io/etcd']",
    wrong: 'etcd: []',
  },
  'ignores-the-network': {
    rule: 'S5',
    file: 'src/api/node.ts',
    right: "['Ready', 'NetworkUnavailable']",
    wrong: "['Ready']",
  },
  'ignores-cordons': {
    rule: 'S5',
    file: 'src/decisions/reboot/availability.ts',
    right: '!policy?.spec.countCordoned ||',
    wrong: 'true ||',
  },
  'forgives-a-deleted-node': {
    rule: 'S5',
    file: 'src/decisions/reboot/deleted-node.ts',
    right: 'wasScaledDown ? undefined : failureOnDeletion(status)',
    wrong: 'undefined',
  },
  'ignores-fences': {
    rule: 'S5',
    file: 'src/decisions/reboot/availability.ts',
    right: "if (isFenced) return 'Fencing';",
    wrong: '',
  },
  'overruns-the-window': {
    rule: 'S5',
    file: 'src/decisions/reboot/work/advance.ts',
    right: "policy.spec.schedule.onClose === 'Finish' &&",
    wrong: '',
  },
  'skips-the-undo': {
    rule: 'S6',
    file: 'src/decisions/reboot/work/steps.ts',
    right: 'const undo = owesUndo(work, policy) &&',
    wrong: "const undo = owesUndo(work, policy) && work.step !== 'BeforeDrain' &&",
  },
  'takes-any-cordon': {
    rule: 'S6',
    file: 'src/decisions/reboot/marks.ts',
    right: 'ours || !current || undefined',
    wrong: 'true',
  },
  'spares-tolerant-pods': {
    rule: 'S5',
    file: 'src/decisions/reboot/returning-pods.ts',
    right: '!ignoresCordon(pod) || recorded.some(({ uid }) => uid === pod.metadata.uid)',
    wrong: '!ignoresCordon(pod)',
  },
  'ignores-returned-pods': {
    rule: 'S5',
    file: 'src/decisions/reboot/returning-pods.ts',
    right: 'here.length + ahead.length <= allowed',
    wrong: 'true',
  },
  'keeps-the-lease': {
    rule: 'S6',
    file: 'src/decisions/reboot/effects.ts',
    right: '|| mayBeEarly ?',
    wrong: '|| mayBeEarly || !work || work.escalation ?',
  },
  'shows-output': {
    rule: 'S7',
    file: 'src/fence/agents/calls.ts',
    right: 'showOutput(run.output, device.secrets)',
    wrong: 'showOutput(run.output, [])',
  },
  'ignores-policy-faults': {
    rule: 'S8',
    file: 'src/decisions/reboot/obstacles.ts',
    right: 'faults.length > 0 && {',
    wrong: 'false && {',
  },
  ...HEALTH_BUGS,
  ...MAINTENANCE_BUGS,
  ...STAGE_BUGS,
  ...RECORD_BUGS,
  ...WATCHDOG_BUGS,
  'deaf-after-a-restore': {
    rule: 'Settling',
    file: 'src/kube/cache.ts',
    right: 'if (this.#mustList) await this.#list(signal);',
    wrong:
      'if (!this.listed || this.expired) await this.#list(signal); this.expired = this.#mustList = false; this.#pausedAt = clock.monotonic();',
    also: [
      {
        file: 'src/kube/cache.ts',
        right: 'this.#mustList ||= hasStatus(error, 404, 410, 504)',
        wrong: 'this.expired = hasStatus(error, 404, 410, 504)',
      },
    ],
  },
  'hides-a-failed-check': {
    rule: 'S8',
    file: 'src/decisions/reboot/next-status.ts',
    right: 'if (failed) return { waitingFor: [failed] };',
    wrong: '',
  },
};
