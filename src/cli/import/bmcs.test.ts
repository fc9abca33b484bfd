import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it, jest } from '@jest/globals';
import { runImportBmcs } from './bmcs.js';

const folder = mkdtempSync(join(tmpdir(), 'rekindle-bmcs-'));
const file = join(folder, 'bmcs.csv');
writeFileSync(file, Buffer.from('\ufeffnode\taddress\tusername\tpassword\r\nw1\tbmc-1\tadmin\t007\r\n', 'utf16le'));
afterAll(() => rmSync(folder, { recursive: true }));

async function printed(isTTY: boolean, flags = {}) {
  const writes = [process.stdout, process.stderr].map((stream) => jest.spyOn(stream, 'write').mockReturnValue(true));
  const before = process.stdout.isTTY;
  process.stdout.isTTY = isTTY;
  try {
    await runImportBmcs(file, { name: 'bmcs', namespace: 'ns', agent: 'redfish', ...flags });
    return writes.map(({ mock }) => mock.calls.join(''));
  } finally {
    process.stdout.isTTY = before;
    jest.restoreAllMocks();
  }
}

it('prints a password to a terminal only when asked to', async () => {
  const [output, warnings] = await printed(true);
  expect(output).toContain('w1: bmc-1');
  expect(warnings).toContain('left out 1 Secret');
  expect(output + warnings).not.toContain('007');
  expect((await printed(true, { showPasswords: true }))[0]).toContain('--password: "007"');
  expect((await printed(false))[0]).toContain('--password: "007"');
});

it.each([
  { flags: { option: new Map([['password', 'x']]) }, says: 'does not belong in a template' },
  { flags: { option: new Map([['lanplus', '']]) }, says: 'has no option "--lanplus"' },
  { flags: { caCertificate: file }, says: 'bmcs.csv holds no certificate in PEM form' },
])('refuses flags: $says', async ({ flags, says }) => {
  await expect(printed(false, flags)).rejects.toThrow(says);
});
