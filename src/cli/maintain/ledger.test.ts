import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { DAY } from '../../utils/duration.js';
import { Ledger } from './ledger.js';

const folder = mkdtempSync(join(tmpdir(), 'ledger-'));
afterAll(() => rmSync(folder, { recursive: true }));

it('keeps the time at which a node was first finished, until the node is forgotten', () => {
  const ledger = new Ledger('run', { XDG_STATE_HOME: folder });
  ledger.add('a', DAY);
  ledger.add('a', 30 * DAY);
  expect([...ledger.read()]).toEqual([['a', DAY]]);

  ledger.forget(['a']);
  ledger.add('a', 30 * DAY);
  expect([...ledger.read()]).toEqual([['a', 30 * DAY]]);
});
