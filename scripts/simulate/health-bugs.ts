const FOLDER = 'src/decisions/health';

/** The planted bugs for S9, and one that leaves a dead node alone. */
export const HEALTH_BUGS = {
  'no-second-witness': {
    rule: 'S9',
    file: `${FOLDER}/witness.ts`,
    right: 'own.silentMs >= unwitnessedAfter(own)',
    wrong: 'true',
  },
  'counts-through-an-outage': {
    rule: 'S9',
    file: `${FOLDER}/watched-time.ts`,
    right: 'Math.min(monotonic - lastEventAt, CREDIT_MS)',
    wrong: 'monotonic - Math.max(0, lastEventAt)',
    also: [{ file: `${FOLDER}/watched-time.ts`, right: 'monotonic - lastRenewalAt >= longestPauseMs', wrong: 'false' }],
  },
  'trusts-a-firewalled-port': {
    rule: 'S9',
    file: `${FOLDER}/witness.ts`,
    right: 'own.hasOpenPort && answered',
    wrong: 'answered',
  },
  'trusts-its-own-network': {
    rule: 'S9',
    file: `${FOLDER}/witness.ts`,
    right: ' && 2 * answers > others.length',
    wrong: '',
    also: [{ file: `${FOLDER}/witness.ts`, right: 'return isDoubtful ?', wrong: 'return false ?' }],
  },
  'reads-the-time-in-the-lease': {
    rule: 'S9',
    file: 'src/controllers/health/node-watch.ts',
    right: 'silentMs: this.#silenceSince(heardMs)',
    wrong: 'silentMs: renewTime ? this.#ports.clock.now() - Date.parse(renewTime) : 0',
  },
  'fences-a-planned-reboot': {
    rule: 'S9',
    file: `${FOLDER}/exemptions.ts`,
    right: 'return work !== undefined && failure',
    wrong: 'return work?.repair === true && failure',
  },
  'fences-the-first-of-many': {
    rule: 'S9',
    file: `${FOLDER}/witness.ts`,
    right: 'return isDoubtful ?',
    wrong: 'return false ?',
  },
  'no-storm-brake': {
    rule: 'S9',
    file: `${FOLDER}/storm.ts`,
    right: 'unhealthy.length > limit',
    wrong: 'false',
  },
  'overlooks-half-the-cluster': {
    rule: 'S9',
    file: `${FOLDER}/storm.ts`,
    right: 'clusterLimit(policy, cluster.length))',
    wrong: 'cluster.length)',
  },
  'no-cool-down': {
    rule: 'S9',
    file: `${FOLDER}/storm.ts`,
    right: 'timeOf(endedAt, msOf(spec.coolDown))',
    wrong: 'timeOf(endedAt)',
  },
  'fences-the-dead-again': {
    rule: 'S9',
    file: `${FOLDER}/follow-fence.ts`,
    right: 'return isBack ?',
    wrong: 'return isBack || (remediation && !isUnfinished(remediation)) ?',
  },
  'repairs-for-ever': {
    rule: 'S9',
    file: `${FOLDER}/repair-count.ts`,
    right: 'repairs.length >= spec.maxRepairs.count',
    wrong: 'false',
  },
  'ignores-the-rivals-lease': {
    rule: 'S9',
    file: `${FOLDER}/exemptions.ts`,
    right: 'foreignLease && !hasCome(foreignLease.until, now)',
    wrong: 'false',
    also: [{ file: `${FOLDER}/start-fence.ts`, right: 'ourLeaseUntil <= now', wrong: 'false' }],
  },
  'waits-for-ever-for-a-witness': {
    rule: 'Settling',
    file: `${FOLDER}/witness.ts`,
    right: 'own.silentMs >= unwitnessedAfter(own)',
    wrong: 'false',
  },
} as const;
