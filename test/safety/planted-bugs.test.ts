import { expect, it } from '@jest/globals';
import { HEALTH_BUGS } from '../../scripts/simulate/health-bugs.js';
import { PLANTED_BUGS } from '../../scripts/simulate/planted-bugs.js';
import { STAGE_BUGS } from '../../scripts/simulate/stage-bugs.js';
import { WATCHDOG_BUGS } from '../../scripts/simulate/watchdog-bugs.js';
import { simulate } from '../support/simulate.js';

/**
 * Where the search for each bug begins: the seed that last caught it. A change to the code can move that, and the
 * search then only takes longer. The bugs that are not here take up to some thousands of seeds.
 */
const FIRST_SEEDS = {
  'fences-blind': 37,
  'taints-too-early': 53,
  'takes-a-boot-for-a-fence': 192,
  'trusts-the-node-clock': 58,
  'one-address-for-two-nodes': 36,
  'waits-for-ever-for-the-lease': 100,
  'retries-a-failed-cycle': 37,
  'deaf-after-a-restore': 15,
  'finalizer-goes-early': 219,
  'forgets-the-request': 7,
  'ignores-dead-nodes': 0,
  'takes-any-cordon': 11,
  'skips-the-undo': 5,
  'shows-output': 1,
  'ignores-policy-faults': 25,
  'no-second-witness': 42,
  'counts-through-an-outage': 726,
  'no-storm-brake': 3,
  'fences-the-dead-again': 486,
  'ignores-the-rivals-lease': 288,
  'ready-before-the-drain': 0,
  'first-deletion-ends-it': 5,
  'trusts-a-stale-ready': 0,
  'fences-in-maintenance': 15,
  'maintenance-holds-no-slot': 0,
  'names-a-record-by-its-leader': 1,
  'forgets-that-it-ordered-a-boot': 1,
  'does-not-wait-for-canaries': 3,
  'soaks-from-the-patch': 17,
  'forgives-a-crash': 283,
  'follows-a-dead-canary': 787,
  'boots-an-untried-kernel': 3,
  'promotes-for-ever': 360,
  'sleeps-through-the-soak': 17,
  'waits-for-two-time-outs': 40,
  'ignores-clock-drift': 40,
  'one-refusal-too-few': 161,
  'takes-any-signature': 78,
  'forgets-its-refusals': 153,
  'feeds-past-an-order': 5,
  'disarms-on-sigterm': 0,
  'needs-every-witness': 38,
  'asks-only-with-a-watch': 2,
  'asks-only-once-armed': 2,
  'stops-while-armed': 52,
  'reboots-while-armed': 160,
};

/** Only some seeds have canaries or a HealthPolicy. */
function stepOf(name: string): number {
  if (name in STAGE_BUGS) return 7;
  return name in HEALTH_BUGS || name === 'fences-in-maintenance' ? 3 : 1;
}

/** A bug can break other rules too, so the search goes on past some seeds that do. */
async function search(name: string, from: number, triesLeft = 10) {
  const flags = ['--jobs=1', '--seeds=5000', `--from=${from}`, `--every=${stepOf(name)}`];
  const result = await simulate(...flags, ...(name in WATCHDOG_BUGS ? ['--watchdog'] : []), '--plant', name);
  const [, seed, rule] = /^Seed (\d+) breaks (\w+)/.exec(result.stdout) ?? [];
  if (!rule || rule === PLANTED_BUGS[name].rule || triesLeft === 0) return { ...result, seed, rule };
  return search(name, Number(seed) + stepOf(name), triesLeft - 1);
}

it.each(Object.entries(FIRST_SEEDS))('catches %s, and shows how to repeat that', async (name, from) => {
  const { stdout, code, seed, rule } = await search(name, from);
  expect([rule, code]).toEqual([PLANTED_BUGS[name].rule, 1]);
  expect(stdout).toMatch(new RegExp(`CHECK +${rule}`));
  expect(stdout).toContain(`--trace ${seed} --plant ${name}${name in WATCHDOG_BUGS ? ' --watchdog' : ''}\n`);
});
