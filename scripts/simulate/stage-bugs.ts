const STAGES = 'src/decisions/reboot/stages';

/** The planted bugs for the order of stages. Only every seventh seed, from 3, has stages. */
export const STAGE_BUGS = {
  'does-not-wait-for-canaries': {
    rule: 'Stages',
    file: `${STAGES}/hold.ts`,
    right: 'if (awaited.length === 0) return undefined;',
    wrong: 'if (awaited) return undefined;',
  },
  'soaks-from-the-patch': {
    rule: 'Stages',
    file: `${STAGES}/hold.ts`,
    right: 'Math.max(waiter.dueSince, finishedAt, stage.start.at)',
    wrong: 'Math.max(waiter.dueSince, stage.start.at)',
  },
  'forgives-a-crash': {
    rule: 'Stages',
    file: `${STAGES}/soak.ts`,
    right: 'if (soak.bootId === undefined || isUnderOrder(before)) return undefined;',
    wrong: 'if (soak) return undefined;',
  },
  'follows-a-dead-canary': {
    rule: 'Stages',
    file: `${STAGES}/canaries.ts`,
    right: "return 'is down';",
    wrong: 'return undefined;',
    also: [{ file: `${STAGES}/canaries.ts`, right: ' || status.health?.silence !== undefined', wrong: '' }],
  },
  'boots-an-untried-kernel': {
    rule: 'Stages',
    file: `${STAGES}/hold.ts`,
    right: 'kernel === undefined || stage.kernels.includes(kernel)',
    wrong: 'true',
  },
  'promotes-for-ever': {
    rule: 'Stages',
    file: `${STAGES}/own-need.ts`,
    right: ' && spec.promoted === promotionFor(status)',
    wrong: '',
  },
  'sleeps-through-the-soak': {
    rule: 'Settling',
    file: 'src/decisions/reboot/wake.ts',
    right: '...soaksEndAt(facts, now),',
    wrong: '',
  },
} as const;
