import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';
import { EXCUSES } from '../test/rigs/safety/excuses.js';
import { withBug } from './bundle.js';
import { HEALTH_BUGS } from './simulate/health-bugs.js';
import { PLANTED_BUGS } from './simulate/planted-bugs.js';
import { STAGE_BUGS } from './simulate/stage-bugs.js';

const simulate = (...args: string[]) => run('npm', ['run', '-s', 'simulate', '--', ...args], { cwd: projectPath() });

describe('the simulation', () => {
  it('breaks no rule on the fixed seeds, in which every kind of work and fault occurs', async () => {
    const { stdout, code } = await simulate('--seeds=1000');
    expect(stdout).toContain('Seeds: 1000 passed and 0 failed');
    expect(code).toBe(0);
    const kinds = [
      'fence agents: on',
      'late power-offs',
      'reboot commands: hangs',
      'live actions',
      'freezes',
      'gates: undone',
      'orders after a soak',
      'promotions',
    ];
    for (const name of Object.keys(EXCUSES)) expect(stdout).toMatch(new RegExp(`\\d  ${name} `));
    const ofHealth = ['HealthPolicy: for silence', 'HealthPolicy: for a condition', 'quarantines', 'of the rival'];
    const ofMaintenance = ['maintenance: switches it off', 'requests in phase Returning', 'requests in phase Failed'];
    for (const kind of [
      ...kinds,
      ...ofHealth,
      ...ofMaintenance,
      'agent crashes',
      'controller restarts',
      'taint evictions',
    ])
      expect(stdout).toContain(kind);
  }, 1_800_000);

  it('tells the same story each time for one seed, and another for the next', async () => {
    const [first, again, next] = await Promise.all(
      ['7', '7', '8'].map((seed) => simulate('--jobs=1', '--trace', seed)),
    );
    expect(first.stdout).toContain('REPAIRS THE CLUSTER');
    expect(again.stdout).toBe(first.stdout);
    expect(next.stdout).not.toBe(first.stdout);
  });

  // The others take up to some thousands of seeds.
  const quickToCatch = [
    'fences-blind',
    'taints-too-early',
    'takes-a-boot-for-a-fence',
    'trusts-the-node-clock',
    'one-address-for-two-nodes',
    'waits-for-ever-for-the-lease',
    'retries-a-failed-cycle',
    'deaf-after-a-restore',
    'finalizer-goes-early',
    'forgets-the-request',
    'ignores-dead-nodes',
    'takes-any-cordon',
    'skips-the-undo',
    'shows-output',
    'ignores-policy-faults',
    'no-second-witness',
    'counts-through-an-outage',
    'no-storm-brake',
    'fences-the-dead-again',
    'ignores-the-rivals-lease',
    'ready-before-the-drain',
    'first-deletion-ends-it',
    'trusts-a-stale-ready',
    'fences-in-maintenance',
    'maintenance-holds-no-slot',
    'names-a-record-by-its-leader',
    'forgets-that-it-ordered-a-boot',
    ...Object.keys(STAGE_BUGS),
  ];
  it.each(quickToCatch)(
    'catches the planted bug %s, and shows how to repeat that',
    async (name) => {
      const seeds = name in STAGE_BUGS ? ['--from=3', '--every=7'] : name in HEALTH_BUGS ? ['--every=3'] : [];
      const { stdout, code } = await simulate('--jobs=1', '--seeds=5000', ...seeds, '--plant', name);
      const [, seed, rule] = /^Seed (\d+) breaks (\w+)/.exec(stdout) ?? [];
      expect([rule, code]).toEqual([PLANTED_BUGS[name].rule, 1]);
      expect(stdout).toMatch(new RegExp(`CHECK +${rule}`));
      expect(stdout).toContain(`--trace ${seed} --plant ${name}`);
    },
    900_000,
  );

  it('still finds the place of every planted bug in the code', () => {
    for (const bug of Object.values(PLANTED_BUGS)) expect(withBug(bug).get(projectPath(bug.file))).toContain(bug.wrong);
  });

  it('has every excuse in the table of its page, in the same words', () => {
    const page = readFileSync(projectPath('docs/testing.md'), 'utf8').replace(/ +/g, ' ');
    for (const [name, { rules, when }] of Object.entries(EXCUSES))
      expect(page).toContain(`| \`${name}\` | ${rules.join(', ')} | ${when} |`);
  });
});
