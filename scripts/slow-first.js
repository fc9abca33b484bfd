import Sequencer from '@jest/test-sequencer';

/** Each takes minutes, and would be all that still runs at the end. */
const SLOW =
  /(health-outages|fencing-restarts|e2e\/watchdog|demo|fencing-faults|reboot-cluster|drain-surge)\.test\.ts$/;

/** The unit tests come last: they are short, and so keep every core busy to the end. */
const rank = ({ path }) => (SLOW.test(path) ? 0 : path.includes('/test/e2e/') ? 1 : 2);

/** With no times from an earlier run, as on a new machine, jest goes by the size of the files alone. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((a, b) => rank(a) - rank(b));
  }
}
