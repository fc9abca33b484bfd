import { join } from 'node:path';
import Sequencer from '@jest/test-sequencer';

const SOURCE = join(import.meta.dirname, '../src/');

/** The unit tests come last: they are short, and so keep every core busy to the end. */
const rank = ({ path }) => (path.startsWith(SOURCE) ? 1 : 0);

/** With no times from an earlier run, as on a new machine, jest goes by the size of the files alone. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((a, b) => rank(a) - rank(b));
  }
}
