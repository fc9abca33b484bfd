import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { UserError } from '../../utils/errors.js';
import { objectName, readNames } from './targets.js';

const namesIn = async (bytes: Uint8Array) => (await readNames(Readable.from([bytes]))).map(objectName);

it.each([
  { name: 'the output of kubectl', bytes: Buffer.from('node/a\nnodereboot.rekindle.dev/b\n') },
  { name: 'a byte order mark, CRLF and capitals', bytes: Buffer.from('\ufeffA \r\n\r\nB\r\n') },
  { name: 'UTF-16', bytes: Buffer.from('\ufeffa\r\nb', 'utf16le') },
])('reads names from $name', async ({ bytes }) => {
  expect(await namesIn(bytes)).toEqual(['a', 'b']);
});

it.each([
  { name: 'a pod', bytes: Buffer.from('pod/a'), fault: '"pod/a" cannot be a name' },
  { name: 'commas', bytes: Buffer.from('a,b'), fault: 'spaces or line breaks between them' },
  { name: 'too much', bytes: Buffer.alloc(5 * 2 ** 20, 'a '), fault: 'larger than 4 MiB' },
])('refuses $name', async ({ bytes, fault }) => {
  await expect(namesIn(bytes)).rejects.toThrow(fault);
});

it('gives names or its own error for any input', async () => {
  const input = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: fc.constantFrom('a', 'node/', '.', '-', ' ', '\n', '\0', '%') }).map((text) => Buffer.from(text)),
  );
  const holds = (bytes: Uint8Array) =>
    namesIn(bytes).then(
      (names) => names.every((name) => /^\w[\w.-]*$/.test(name)),
      (error) => error instanceof UserError,
    );
  await fc.assert(fc.asyncProperty(input, holds), { seed: 1, numRuns: 300 });
});
