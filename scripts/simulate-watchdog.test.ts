import { describe, expect, it } from '@jest/globals';
import { run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';
import { WATCHDOG_BUGS } from './simulate/watchdog-bugs.js';

const simulate = (...args: string[]) =>
  run('npm', ['run', '-s', 'simulate', '--', '--watchdog', '--jobs=1', ...args], { cwd: projectPath() });

describe('the simulation of watchdogs', () => {
  it('breaks no rule on the fixed seeds, in which every kind of work and fault occurs', async () => {
    const { stdout, code } = await simulate('--seeds=300');
    expect(stdout).toContain('Seeds: 300 passed and 0 failed');
    expect(code).toBe(0);
    const kinds = [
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
    for (const kind of kinds) expect(stdout).toContain(kind);
  }, 900_000);

  it('tells the same story each time for one seed', async () => {
    const [first, again] = await Promise.all([simulate('--trace=12'), simulate('--trace=12')]);
    expect(first.stdout).toContain('starts the timer');
    expect(again.stdout).toBe(first.stdout);
  });

  const slowToCatch = ['permit-counts-from-the-answer', 'refuses-before-the-flush', 'fences-the-next-boot'];
  it.each(Object.keys(WATCHDOG_BUGS).filter((name) => !slowToCatch.includes(name)))(
    'catches the planted bug %s, and shows how to repeat that',
    async (name) => {
      const { stdout, code } = await simulate('--seeds=3000', '--plant', name);
      const [, seed, rule] = /^Seed (\d+) breaks (\w+)/.exec(stdout) ?? [];
      expect([rule, code]).toEqual([WATCHDOG_BUGS[name].rule, 1]);
      expect(stdout).toContain(`--trace ${seed} --plant ${name} --watchdog`);
    },
    900_000,
  );
});
