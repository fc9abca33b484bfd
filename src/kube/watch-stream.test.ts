import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ApiError, UnreadableWatchError } from './api-error.js';
import { watchDecoder } from './watch-stream.js';

function decode(...chunks: (string | Uint8Array)[]) {
  const events: unknown[] = [];
  const feed = watchDecoder((event) => events.push(event));
  for (const chunk of chunks) feed(Buffer.from(chunk));
  return events;
}

const event = (name: string) => ({ type: 'MODIFIED', object: { metadata: { name, resourceVersion: '1' } } });
const line = (value: unknown) => `${JSON.stringify(value)}\n`;

it('gives the same events wherever the chunks are cut, even inside a character', () => {
  const names = fc.array(fc.string({ unit: 'binary' }), { maxLength: 5 });
  const holds = (sent: string[], places: number[]) => {
    const bytes = Buffer.from(sent.map(event).map(line).join(''));
    const cuts = [0, ...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b)];
    expect(decode(...cuts.map((from, i) => bytes.subarray(from, cuts[i + 1])))).toEqual(sent.map(event));
  };
  fc.assert(fc.property(names, fc.array(fc.nat(), { maxLength: 40, size: 'max' }), holds), { seed: 1 });
});

it('skips blank lines and accepts CRLF', () => {
  expect(decode(`\n\r\n${JSON.stringify(event('a'))}\r\n`)).toEqual([event('a')]);
});

it('throws an error event as the refusal that it holds', () => {
  const expired = line({ type: 'ERROR', object: { code: 410, reason: 'Expired', message: 'too old' } });
  expect(() => decode(expired)).toThrow(expect.objectContaining({ status: 410, reason: 'Expired' }));
});

it('limits each line to 16 MiB, but not the stream', () => {
  const mebibyte = 'x'.repeat(2 ** 20);
  expect(decode(...Array(17).fill(line(event(mebibyte))))).toHaveLength(17);
  expect(() => decode(...Array(17).fill(mebibyte))).toThrow('larger than 16 MiB');
});

it('never quotes a broken line, which may be part of a Secret', () => {
  expect(() => decode('{"password":hunter2}\n')).toThrow(/^the watch sent a line that is not JSON$/);
});

it('gives well-formed events or its own error for any input', () => {
  const json = fc.jsonValue({ maxDepth: 3 });
  const details = fc.oneof(json, fc.record({ causes: json, retryAfterSeconds: json }));
  const status = fc.record({ code: json, message: json, details, metadata: json });
  const shaped = fc.record({ type: fc.constantFrom('ERROR', 'ADDED', 'other'), object: fc.oneof(json, status) });
  const mutated = fc.tuple(fc.nat(), fc.nat(255)).map(([place, byte]) => {
    const bytes = Buffer.from(line(event('a')));
    return bytes.fill(byte, place % bytes.length, (place % bytes.length) + 1);
  });
  const holds = (input: string | Uint8Array) => {
    let events: unknown[];
    try {
      events = decode(input, '\n');
    } catch (error) {
      return error instanceof UnreadableWatchError || (error instanceof ApiError && error.status > 0);
    }
    return events.every(({ object }) => typeof object.metadata.resourceVersion === 'string');
  };
  const inputs = fc.oneof(fc.uint8Array(), json.map(line), shaped.map(line), mutated);
  const examples = [['['.repeat(1e6)], ['['.repeat(1e5) + ']'.repeat(1e5)]];
  fc.assert(fc.property(inputs, holds), { seed: 1, numRuns: 2000, examples });
});
