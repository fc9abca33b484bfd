import { describe, expect, it } from '@jest/globals';
import { EXCUSES } from '../rigs/safety/excuses.js';
import { simulate } from '../support/simulate.js';

const KINDS = [
  'fence agents: on',
  'late power-offs',
  'reboot commands: hangs',
  'live actions',
  'freezes',
  'gates: undone',
  'orders after a soak',
  'promotions',
  'HealthPolicy: for silence',
  'HealthPolicy: for a condition',
  'quarantines',
  'of the rival',
  'maintenance: switches it off',
  'requests in phase Returning',
  'requests in phase Failed',
  'agent crashes',
  'controller restarts',
  'taint evictions',
];

const KINDS_WITH_WATCHDOGS = [
  'fences by hand: released\n',
  'fences by hand: released by the fallback',
  'fences by hand: called off',
  'fences by a HealthPolicy',
  'deaths in calm weather that ended in a release',
  'resets for a fence order',
  'outages survived',
  'changes of witnesses',
  'agent upgrades',
  'planned reboots',
  'maintenances',
  'takes over a running timer',
  'stalls between a check and its feed',
  'datagrams: replayed',
  'disks: damaged or lost',
];

describe('the simulation', () => {
  it.each([
    { family: 'power switches', flags: [], seeds: 1000, kinds: KINDS },
    { family: 'watchdogs', flags: ['--watchdog'], seeds: 300, kinds: KINDS_WITH_WATCHDOGS },
  ])('breaks no rule on $seeds seeds with $family, in which every kind of work and fault occurs', async (each) => {
    const { stdout, code } = await simulate(...each.flags, `--seeds=${each.seeds}`);
    expect(stdout).toContain(`Seeds: ${each.seeds} passed and 0 failed`);
    expect(code).toBe(0);
    for (const kind of each.kinds) expect(stdout).toContain(kind);
    for (const name of Object.keys(EXCUSES)) expect(stdout).toMatch(new RegExp(`\\d  ${name} `));
  });
});
