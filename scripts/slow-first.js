import Sequencer from '@jest/test-sequencer';

/** Each takes minutes, and would be all that still runs at the end. */
const SLOW = /(simulate|health-outages|demo)\.test\.ts$/;

const rank = ({ path }) => (SLOW.test(path) ? 0 : 1);

/** With no times from an earlier run, as on a new machine, jest goes by the size of the files alone. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((a, b) => rank(a) - rank(b));
  }
}
