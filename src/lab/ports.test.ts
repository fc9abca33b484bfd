import { expect, it } from '@jest/globals';
import { Ports } from './ports.js';

it('never gives two labs the same port', async () => {
  const labs = [new Ports(), new Ports()];
  // Drawn at random from 12,000, this many would all but surely hold a pair.
  const ports = await Promise.all(labs.flatMap((lab) => Array.from({ length: 250 }, () => lab.reserve())));
  for (const lab of labs) lab.release();
  expect(new Set(ports).size).toBe(500);
});
