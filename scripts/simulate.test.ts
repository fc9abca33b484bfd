import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { projectPath } from '../src/lab/project.js';
import { EXCUSES } from '../test/rigs/safety/excuses.js';
import { simulate } from '../test/support/simulate.js';
import { withBug } from './bundle.js';
import { PLANTED_BUGS } from './simulate/planted-bugs.js';

// More seeds, and the runs with planted bugs, are in test/safety.

describe.each([
  { family: 'power switches', flags: ['--jobs=1'], traced: 7, shows: 'REPAIRS THE CLUSTER' },
  { family: 'watchdogs', flags: ['--jobs=1', '--watchdog'], traced: 12, shows: 'starts the timer' },
])('the simulation with $family', ({ flags, traced, shows }) => {
  it('breaks no rule on its first seeds', async () => {
    const { stdout, code } = await simulate(...flags, '--seeds=20');
    expect(stdout).toContain('Seeds: 20 passed and 0 failed');
    expect(code).toBe(0);
  }, 600_000);

  it('tells the same story each time for one seed, and another for the next', async () => {
    const [first, again, next] = await Promise.all(
      [traced, traced, traced + 1].map((seed) => simulate(...flags, `--trace=${seed}`)),
    );
    expect(first.stdout).toContain(shows);
    expect(again.stdout).toBe(first.stdout);
    expect(next.stdout).not.toBe(first.stdout);
  }, 600_000);
});

describe('the simulation', () => {
  it('still finds the place of every planted bug in the code', () => {
    for (const bug of Object.values(PLANTED_BUGS)) expect(withBug(bug).get(projectPath(bug.file))).toContain(bug.wrong);
  });

  it('has every excuse in the table of its page, in the same words', () => {
    const page = readFileSync(projectPath('docs/testing.md'), 'utf8').replace(/ +/g, ' ');
    for (const [name, { rules, when }] of Object.entries(EXCUSES))
      expect(page).toContain(`| \`${name}\` | ${rules.join(', ')} | ${when} |`);
  });
});
