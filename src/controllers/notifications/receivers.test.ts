import { expect, it } from '@jest/globals';
import { destinationIn } from './receivers.js';

const URL = 'https://example.com/s3cret';
const PEM = '-----BEGIN CERTIFICATE-----\n';

function read(values, key = 'url') {
  const encoded = Object.entries<string>(values ?? {}).map(([name, value]) => [
    name,
    Buffer.from(value).toString('base64'),
  ]);
  return destinationIn(values && { data: Object.fromEntries(encoded) }, { secretName: 'chat', key }, 'system');
}

it.each([
  { values: undefined, problem: 'there is no Secret chat in the namespace system', retry: true },
  { values: { other: URL }, problem: 'Secret chat has no key url', retry: true },
  { values: {}, key: 'constructor', problem: 'Secret chat has no key constructor', retry: true },
  { values: { url: '' }, problem: 'the URL in Secret chat is empty', retry: false },
  { values: { url: URL, 'ca.crt': 's3cret' }, problem: 'ca.crt in Secret chat is not a PEM certificate', retry: false },
])('says that $problem', ({ values, key, problem, retry }) => {
  expect(read(values, key)).toEqual({ problem, retry });
});

it('takes a certificate from beside the URL', () => {
  expect(read({ url: URL, 'ca.crt': `\ufeff${PEM}` })).toEqual({ compose: expect.any(Function), ca: PEM });
});
