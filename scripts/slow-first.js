import { join } from 'node:path';
import Sequencer from '@jest/test-sequencer';

const SOURCE = join(import.meta.dirname, '../src/');

/** The tests in src come last: they are short, and so keep every core busy to the end. */
const rank = ({ path }) => (path.startsWith(SOURCE) ? 1 : 0);

/** With no times from an earlier run, jest orders the files by size alone, and could start a slow one last. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((a, b) => rank(a) - rank(b));
  }
}
