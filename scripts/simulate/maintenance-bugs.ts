const WORK = 'src/decisions/reboot/work';
const REQUESTS = 'src/decisions/maintenance';
/** To fence a node before or after that breaks S9, not S11. */
const HANDED_OVER = 'facts.status.work.maintenance && facts.status.work.claimed && !facts.status.work.handedBackAt';

/** The planted bugs for S11, and for the budget that a maintenance shares. */
export const MAINTENANCE_BUGS = {
  'ready-before-the-drain': {
    rule: 'S11',
    file: `${REQUESTS}/request-status.ts`,
    right: "if (isInMaintenance(work)) return { phase: 'Ready', ...handedOver(facts, status) };",
    wrong: "if (work.cordonedAt) return { phase: 'Ready', reason: 'Drained', message: '' };",
  },
  'forces-a-maintenance': {
    rule: 'S5',
    file: `${WORK}/before-order.ts`,
    right: 'if (dueWork.isMaintenance) return false;',
    wrong: '',
  },
  'first-deletion-ends-it': {
    rule: 'S11',
    file: `${REQUESTS}/wish.ts`,
    right: 'if (!first) return undefined;',
    wrong: 'if (!first || facts.requests.some(isEnded)) return undefined;',
    also: [{ file: `${REQUESTS}/next.ts`, right: 'return maintenance === undefined;', wrong: 'return true;' }],
  },
  'unlock-ends-a-maintenance': {
    rule: 'S11',
    file: `${WORK}/advance.ts`,
    right: 'if (isInMaintenance(work)) return',
    wrong: 'if (isInMaintenance(work) && !reasonToAbandon(context)) return',
  },
  'lock-ttl-frees-a-maintenance': {
    rule: 'S11',
    file: 'src/decisions/reboot/outage.ts',
    right: 'work?.maintenance ? timeOf(work.handedBackAt) : 0',
    wrong: '0',
  },
  'trusts-a-stale-ready': {
    rule: 'S11',
    file: `${WORK}/maintenance.ts`,
    right: 'renewTime === undefined || renewTime !== lastRenewal',
    wrong: 'true',
  },
  'forgets-a-maintenance-with-its-status': {
    rule: 'S11',
    file: 'src/decisions/reboot/lost-status.ts',
    right: 'if (!time || !id) return status;',
    wrong: 'return status;',
  },
  'request-goes-early': {
    rule: 'S11',
    file: `${REQUESTS}/next.ts`,
    right: "return phase !== 'Queued' && phase !== undefined;",
    wrong: 'return false;',
  },
  'maintenance-needs-no-slot': {
    rule: 'S5',
    file: 'src/decisions/reboot/slots.ts',
    right: '(node.isRepair ?? node.isMaintenance) && node.down',
    wrong: 'node.isMaintenance || (node.isRepair && node.down)',
  },
  'maintenance-holds-no-slot': {
    rule: 'S5',
    file: 'src/decisions/reboot/availability.ts',
    right: "? 'Maintenance' :",
    wrong: '? undefined :',
  },
  'fences-in-maintenance': {
    rule: 'S11',
    file: 'src/decisions/health/exemptions.ts',
    right: "if (isInMaintenance(status.work)) return 'The node is in maintenance';",
    wrong: '',
    also: [
      {
        file: 'src/decisions/health/start-fence.ts',
        right: 'if (isInWork(facts) &&',
        wrong: `if (isInWork(facts) && !(${HANDED_OVER}) &&`,
      },
      {
        file: 'src/decisions/health/storm.ts',
        right: '&& !status.work.repair',
        wrong: '&& !status.work.repair && !status.work.maintenance',
      },
    ],
  },
} as const;
