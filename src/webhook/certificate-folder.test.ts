import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { recordedLog } from '../../test/support/recorded-log.js';
import { eventually } from '../lab/wait.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { issueCertificate } from './certificate.js';
import { certificateFolder } from './certificate-folder.js';

const folder = mkdtempSync(join(tmpdir(), 'rekindle-certificate-'));
afterAll(() => rmSync(folder, { recursive: true }));

const [first, second] = [await issueCertificate('a.test', 4e12), await issueCertificate('a.test', 4.1e12)];
const [clock, log] = [new ManualClock(), recordedLog()];

function write({ cert, key }: { cert: string | Buffer; key: string | Buffer }) {
  writeFileSync(join(folder, 'tls.crt'), cert);
  writeFileSync(join(folder, 'tls.key'), key);
}

const otherType = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

it.each([
  { name: 'swapped files', pair: { cert: first.key, key: first.cert }, want: 'tls.crt is not a certificate' },
  { name: 'an empty key', pair: { ...first, key: '' }, want: 'tls.key is not the key of tls.crt' },
  { name: 'another key', pair: { ...first, key: second.key }, want: 'tls.key is not the key of tls.crt' },
  { name: 'a key of another type', pair: { ...first, key: otherType }, want: 'tls.key is not the key of tls.crt' },
])('does not start with $name', async ({ pair, want }) => {
  write(pair);
  await expect(certificateFolder(folder, { clock, log })).rejects.toThrow(`--webhook-cert-dir: ${want}`);
});

it('names a missing file', async () => {
  await expect(certificateFolder(join(folder, 'absent'), { clock, log })).rejects.toThrow(/ENOENT.*tls\.crt/);
});

it('keeps the last pair while the files are half replaced, then takes the new one, as Windows saves it', async () => {
  write(first);
  const [stop, served] = [new AbortController(), [] as number[]];
  const source = await certificateFolder(folder, { clock, log });
  const running = source.run(({ expiresAt }) => served.push(expiresAt), stop.signal);
  const forWindows = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  const halfway = { ...first, cert: second.cert };
  for (const pair of [halfway, halfway, { cert: forWindows(second.cert), key: forWindows(second.key) }]) {
    write(pair);
    const count = served.length;
    await clock.advance(5000);
    await eventually(() => expect(served).toHaveLength(count + 1));
  }
  stop.abort();
  await running;
  expect(served).toEqual([4e12, 4e12, 4e12, 4.1e12]);
  expect(log.lines).toMatchObject([{ level: 'warn' }]);
});
