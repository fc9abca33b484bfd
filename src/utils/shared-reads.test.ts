import { expect, it } from '@jest/globals';
import { SharedReads } from './shared-reads.js';

it('shares a read only while it runs, and only for one key', async () => {
  const reads = new SharedReads();
  let count = 0;
  const read = (key) => reads.read(key, async () => ++count);
  expect(await Promise.all([read('a'), read('a'), read('b')])).toEqual([1, 1, 2]);
  expect(await read('a')).toBe(3);
});

it('reads afresh after a failure', async () => {
  const reads = new SharedReads();
  await expect(reads.read('a', () => Promise.reject(new Error('down')))).rejects.toThrow('down');
  expect(await reads.read('a', async () => 'up')).toBe('up');
});
