import { gzipSync } from 'node:zlib';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ManifestError } from '../../utils/manifests.js';
import { decodeDataUrl } from './data-url.js';
import { machineChanges, readMachineConfig } from './machine-config.js';

const read = (spec) => readMachineConfig({ file: 'mc.yaml', value: { kind: 'MachineConfig', spec }, lineOf: () => 7 });
const changes = (before, after) =>
  machineChanges(read(before), read(after)).map(({ kind, change, name, detail }) =>
    [kind, change, name, detail].join(' ').trim(),
  );
const files = (...list) => ({ config: { storage: { files: list } } });
const file = (source, more = {}, compression = undefined) =>
  files({ path: '/etc/a', contents: { source, compression }, ...more });
const units = (...list) => ({ config: { systemd: { units: list } } });
const users = (...list) => ({ config: { passwd: { users: list } } });
const plain = file('data:,a%20%C3%A9+');
const base64 = (bytes) => `data:text/plain;charset=utf-8;base64,${Buffer.from(bytes).toString('base64')}`;

it.each([
  { name: 'base64', after: file(base64('a é+')) },
  { name: 'gzip', after: file(base64(gzipSync('a é+')), {}, 'gzip') },
  {
    name: 'defaults spelt out',
    after: file('data:,a é+', { mode: 420, user: { name: 'root' }, group: { id: 0 }, overwrite: true }, ''),
  },
  { name: 'another spelling of the path', after: file('data:,a é+', { path: '/etc//x/../a' }) },
  {
    name: 'empty fields and another Ignition version',
    after: {
      ...{ fips: false, kernelType: 'default', kernelArguments: [], osImageURL: '', extensions: null },
      config: { ...plain.config, ignition: { version: '3.4.0', security: { tls: {} } }, passwd: {} },
    },
  },
])('sees no change in $name', ({ after }) => {
  expect(changes(plain, after)).toEqual([]);
});

it('sees no change in the order of files, drop-ins, keys or extensions', () => {
  const spec = (order) => ({
    extensions: order,
    config: {
      ...files(...order.map((name) => ({ path: `/${name}` }))).config,
      ...units({ name: 'a.service', dropins: order.map((name) => ({ name })) }).config,
      ...users({ name: 'core', sshAuthorizedKeys: order }).config,
    },
  });
  expect(changes(spec(['a', 'b']), spec(['b', 'a']))).toEqual([]);
});

const unit = { name: 'a.service', contents: 'x' };
it.each([
  { before: {}, after: plain, want: 'File Added /etc/a' },
  { before: plain, after: {}, want: 'File Removed /etc/a' },
  { before: file('data:,%FE'), after: file('data:,%FF'), want: 'File Modified /etc/a content' },
  { before: file('https://example.com/1'), after: file('https://example.com/2'), want: 'File Modified /etc/a content' },
  { before: file(), after: file(undefined, { mode: 384, user: { id: 7 } }), want: 'File Modified /etc/a mode, owner' },
  { before: file(), after: file(undefined, { append: [{ source: 'data:,x' }] }), want: 'File Modified /etc/a append' },
  { before: file(), after: file(undefined, { label: 'x' }), want: 'Other Added file /etc/a: label' },
  { before: {}, after: units(unit), want: 'Unit Added a.service' },
  { before: units(unit), after: units({ ...unit, enabled: false }), want: 'Unit Modified a.service enabled' },
  {
    before: units(unit),
    after: units({ ...unit, dropins: [{ name: 'a.conf' }] }),
    want: 'Unit Modified a.service drop-ins',
  },
  {
    before: {},
    after: users({ name: 'core', sshAuthorizedKeys: ['k'] }),
    want: 'File Added /home/core/.ssh/authorized_keys',
  },
  { before: {}, after: users({ name: 'core', passwordHash: 'h' }), want: 'Other Added user core: passwordHash' },
  { before: {}, after: users({ name: 'guest' }), want: 'Other Added user guest: name' },
  {
    before: { kernelArguments: ['a', 'b'] },
    after: { kernelArguments: ['b', 'a'] },
    want: 'Other Modified spec.kernelArguments',
  },
  { before: {}, after: { kernelType: 'realtime' }, want: 'Other Added spec.kernelType' },
  { before: { osImageURL: 'a' }, after: { osImageURL: 'b' }, want: 'Other Modified spec.osImageURL' },
  { before: { fips: true }, after: { fips: false }, want: 'Other Removed spec.fips' },
  { before: {}, after: { extensions: ['usbguard'] }, want: 'Other Added spec.extensions' },
  { before: {}, after: { future: {} }, want: 'Other Added spec.future' },
  {
    before: {},
    after: { config: { storage: { links: [{ path: '/a' }] } } },
    want: 'Other Added spec.config.storage.links',
  },
])('sees $want', ({ before, after, want }) => {
  expect(changes(before, after)).toEqual([want]);
});

it.each([
  { spec: undefined, want: 'mc.yaml:7: spec: ' },
  { spec: files({ path: 'etc/a' }), want: 'spec.config.storage.files[0].path: must be an absolute path' },
  { spec: files({ path: '/a' }, { path: '//a' }), want: 'files[1]: /a is defined twice' },
  { spec: file('data:;base64,@@@@'), want: 'files[0].contents.source: it is not valid base64' },
  { spec: file('data:,100%'), want: 'two hexadecimal digits' },
  { spec: file('data:abc'), want: 'needs a comma' },
  { spec: file('data:,abc', {}, 'gzip'), want: 'it is not gzip data' },
  { spec: { kernelArguments: 'quiet' }, want: 'spec.kernelArguments: ' },
])('refuses with $want', ({ spec, want }) => {
  expect(() => read(spec)).toThrow(want);
});

it('limits what all the files unpack to', () => {
  const contents = { source: base64(gzipSync(Buffer.alloc(2 ** 25 + 1))), compression: 'gzip' };
  expect(() => read(files({ path: '/a', contents }, { path: '/b', contents }))).toThrow(/files\[1\].*64 MiB/);
});

it('decodes any bytes from either encoding', () => {
  const holds = (bytes) => {
    const escaped = `data:,${Buffer.from(bytes).toString('hex').replace(/../g, '%$&')}`;
    return [escaped, base64(bytes)].every((url) => decodeDataUrl(url, false).equals(bytes));
  };
  fc.assert(fc.property(fc.uint8Array(), holds), { seed: 1 });
});

it('gives a state or its own error for any value in any place', () => {
  const places = [
    (value) => value,
    (value) => ({ config: value }),
    (value) => files(value),
    (value) => file(`data:${String(JSON.stringify(value))}`),
    (value) => file('data:,', { append: value, user: value }),
    (value) => units({ name: 'a', dropins: value }),
    (value) => users({ name: value }),
  ];
  const holds = (place, value) => {
    try {
      return changes(place(value), place(value)).length === 0;
    } catch (error) {
      return error instanceof ManifestError;
    }
  };
  fc.assert(fc.property(fc.constantFrom(...places), fc.jsonValue(), holds), { seed: 1, numRuns: 1000 });
});
