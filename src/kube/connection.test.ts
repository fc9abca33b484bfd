import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import YAML from 'yaml';
import { httpTunnel } from '../../test/support/tunnels.js';
import { UserError } from '../utils/errors.js';
import { issueCertificate } from '../webhook/certificate.js';
import { KubeClient } from './client.js';
import { loadConnection } from './connection.js';

const folder = mkdtempSync(join(tmpdir(), 'rekindle-kubeconfig-'));
const [ours, other] = [await issueCertificate('api.test', 4e12), await issueCertificate('other.test', 4.1e12)];
const base64 = (text: string) => Buffer.from(text).toString('base64');

// It answers with what it learned of its client.
const server = createServer({ ...ours, requestCert: true, rejectUnauthorized: false }, (request, response) =>
  response
    .writeHead(request.headers.authorization === 'Bearer revoked' ? 401 : 200)
    .end(JSON.stringify({ ...request.headers, names: request.socket.getPeerCertificate().subjectaltname })),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `https://127.0.0.1:${server.address().port}`;

afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

function write(name: string, content: string | Uint8Array) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o700 });
  return path;
}

function config(user: object = { token: 's3cret' }, cluster: object = {}) {
  const trust = { server: url, 'certificate-authority-data': base64(ours.cert), 'tls-server-name': 'api.test' };
  return YAML.stringify({
    'current-context': 'main',
    contexts: [{ name: 'main', context: { cluster: 'c', user: 'u', namespace: 'team' } }],
    clusters: [{ name: 'c', cluster: { ...trust, ...cluster } }],
    users: [{ name: 'u', user }],
  });
}

const load = (content: string | Uint8Array) => loadConnection({ kubeconfig: write('config', content) }, {});

async function seenByServer(content: string | Uint8Array) {
  const client = new KubeClient(await load(content));
  return client.version().finally(() => client.close());
}

describe('a kubeconfig', () => {
  it.each([
    { name: 'YAML', content: config() },
    { name: 'JSON', content: JSON.stringify(YAML.parse(config()), undefined, '\t') },
    { name: 'YAML with a BOM and CRLF', content: `\ufeff${config().replaceAll('\n', '\r\n')}` },
    { name: 'YAML with CR alone', content: config().replaceAll('\n', '\r') },
    { name: "PowerShell's UTF-16", content: Buffer.from(`\ufeff${config()}`, 'utf16le') },
    { name: 'YAML between empty documents', content: `---\n# prod\n---\n${config()}---\n` },
  ])('is read as $name', async ({ content }) => {
    expect(await seenByServer(content)).toMatchObject({ authorization: 'Bearer s3cret' });
  });

  it.each([
    { name: 'a token file beside it', user: { tokenFile: 'token' }, want: { authorization: 'Bearer from-file' } },
    { name: 'a password', user: { username: 'a', password: 'b' }, want: { authorization: 'Basic YTpi' } },
    {
      name: 'a client certificate',
      user: { 'client-certificate': 'pki/client.crt', 'client-key-data': base64(other.key) },
      want: { names: 'DNS:other.test' },
    },
    {
      name: 'impersonation',
      user: { as: 'jo', 'as-uid': '7', 'as-groups': ['a', 'b'] },
      want: { 'impersonate-user': 'jo', 'impersonate-uid': '7', 'impersonate-group': 'a, b' },
    },
    {
      name: 'a plugin beside it',
      user: { exec: { apiVersion: 'auth/v1', command: './plugin', args: ['x'], env: [{ name: 'Y', value: 'y' }] } },
      want: { authorization: 'Bearer x-y-auth/v1' },
    },
    {
      name: "a plugin's certificate",
      user: {
        exec: {
          command: 'printf',
          args: ['%s', JSON.stringify({ status: { clientCertificateData: other.cert, clientKeyData: other.key } })],
        },
      },
      want: { names: 'DNS:other.test' },
    },
    {
      name: 'a token, and not its plugin',
      user: { token: 'own', exec: { command: 'false' } },
      want: { authorization: 'Bearer own' },
    },
    {
      name: 'an auth-provider',
      user: {
        'auth-provider': { name: 'gcp', config: { 'access-token': 'provided', expiry: '2099-01-01T00:00:00Z' } },
      },
      want: { authorization: 'Bearer provided' },
    },
  ])('logs in with $name', async ({ user, want }) => {
    write('token', '\ufefffrom-file\r\n');
    write('pki/client.crt', other.cert);
    const token = '[process.argv[2], process.env.Y, JSON.parse(process.env.KUBERNETES_EXEC_INFO).apiVersion].join("-")';
    write('plugin', `#!${process.execPath}\nconsole.log(JSON.stringify({ status: { token: ${token} } }))`);
    expect(await seenByServer(config(user))).toMatchObject(want);
  });

  it.each([
    { script: 'echo please log in >&2; exit 1', want: 'please log in' },
    { script: 'echo s3cret', want: 'its output is not JSON' },
    { script: 'echo {}', want: 'it gave neither a token nor a certificate' },
  ])('says of a failed plugin: $want', async ({ script, want }) => {
    const call = seenByServer(config({ exec: { command: 'sh', args: ['-c', script] } }));
    await expect(call).rejects.toThrow(new RegExp(`^the credential plugin of the kubeconfig failed: ${want}$`));
  });

  it.each([
    { name: 'lasts', statuses: [{ token: 'a' }], runs: 1 },
    {
      name: 'has expired',
      statuses: [{ token: 'a', expirationTimestamp: '2020-01-01T00:00:00Z' }, { token: 'b' }],
      runs: 2,
    },
    { name: 'is refused', statuses: [{ token: 'revoked' }, { token: 'b' }], runs: 2 },
  ])('runs its plugin $runs times for a login that $name', async ({ statuses, runs }) => {
    const replies = write('replies', statuses.map((status) => `${JSON.stringify({ status })}\n`).join(''));
    const args = ['-c', 'echo >>"$1"; sed -n "$(wc -l <"$1")p" "$0"', replies, write('runs', '')];
    const connection = await load(config({ exec: { command: 'sh', args } }));
    const call = () => {
      const client = new KubeClient(connection);
      return client.version().finally(() => client.close());
    };

    await Promise.allSettled([call(), call()]);

    expect(await call()).toMatchObject({ authorization: `Bearer ${statuses.at(-1).token}` });
    expect(readFileSync(join(folder, 'runs'), 'utf8')).toHaveLength(runs);
  });

  it('leads through its proxy', async () => {
    const proxy = await httpTunnel(server.address().port);
    const through = config(undefined, { 'proxy-url': proxy.url });
    const misnamed = config(undefined, { 'proxy-url': proxy.url, 'tls-server-name': 'wrong.test' });
    expect(await seenByServer(through)).toMatchObject({ authorization: 'Bearer s3cret' });
    expect(proxy.asked).toEqual([new URL(url).host]);
    await expect(seenByServer(misnamed).finally(proxy.close)).rejects.toThrow(/through its proxy: .*does not match/);
  });

  it.each([
    { caller: 'command', NO_PROXY: '', proxied: true },
    { caller: 'completion', NO_PROXY: '', proxied: true },
    { caller: 'command', NO_PROXY: '192.0.2.0/24', proxied: false },
    { caller: 'command', NO_PROXY: '*', cluster: { 'proxy-url': 'http://own:3128' }, proxied: true },
    { caller: 'service', NO_PROXY: '', proxied: false },
    { caller: undefined, NO_PROXY: '', proxied: false },
  ])('with HTTPS_PROXY, $caller and NO_PROXY=$NO_PROXY is proxied: $proxied', async (row) => {
    const kubeconfig = write('config', config(undefined, { server: 'https://192.0.2.7', ...row.cluster }));
    const env = { HTTPS_PROXY: 'proxy:3128', NO_PROXY: row.NO_PROXY };
    const connection = await loadConnection({ kubeconfig, caller: row.caller }, env);
    expect(connection.sendThroughProxy !== undefined).toBe(row.proxied);
  });

  it('has the server checked unless it says not to', async () => {
    const stranger = { 'certificate-authority-data': base64(other.cert) };
    await expect(seenByServer(config({}, stranger))).rejects.toThrow(/cannot reach .*certificate/);
    await expect(seenByServer(config({}, { 'tls-server-name': 'wrong.test' }))).rejects.toThrow(/does not match/);
    expect(await seenByServer(config({}, { ...stranger, 'insecure-skip-tls-verify': true }))).toBeDefined();
  });

  it('follows a token file that is rotated', async () => {
    write('rotated', 'old');
    const connection = await load(config({ tokenFile: 'rotated' }));
    write('rotated', 'new');
    expect((await connection.credentials()).headers).toEqual({ authorization: 'Bearer new' });
  });

  it.each([
    { content: '', want: 'it has no current-context' },
    { content: 'a: 1\ntoken: "s3cret\n', want: /line \d is not valid YAML$/ },
    { content: config().replace('current-context: main', 'current-context: x'), want: 'named "x" (it has main)' },
    { content: config().replace('user: u', 'user: x'), want: 'no user named "x" (it has u)' },
    { content: config({}, { server: 'api.test:6443' }), want: 'its server is not an https:// URL' },
    { content: config({}, { 'certificate-authority-data': 'DATA+OMITTED' }), want: 'is not a certificate' },
    { content: config({}, { 'proxy-url': 'ftp://ada:s3cret@proxy' }), want: 'its proxy-url is not an http://' },
    { content: config({ exec: { command: 'x', interactiveMode: 'always' } }), want: 'its interactiveMode must be' },
    { content: config({ tokenFile: 'absent' }), want: 'its tokenFile cannot be read: ENOENT' },
    { content: config({ token: 's3cret\nmore' }), want: 'its token is not one line' },
    { content: config({ 'client-key-data': base64(ours.key) }), want: 'needs both' },
    {
      content: config({ 'client-key-data': base64(ours.key), 'client-certificate-data': base64(other.cert) }),
      want: 'are not a pair',
    },
    { content: Buffer.alloc(17 * 2 ** 20, 'a'), want: 'larger than 16 MiB' },
  ])('is refused with: $want', async ({ content, want }) => {
    await expect(load(content)).rejects.toThrow(want);
    await expect(load(content)).rejects.not.toThrow('s3cret');
  });

  it('gives a connection or its own error, however it is damaged', async () => {
    const text = config();
    const damaged = fc
      .tuple(fc.nat(text.length), fc.nat(30), fc.string({ unit: fc.constantFrom(...'[]{}:-&*!|"# \n\ta0') }))
      .map(([from, length, insert]) => text.slice(0, from) + insert + text.slice(from + length));
    const holds = (content: string | Uint8Array) =>
      load(content).then(
        (connection) => connection.server.protocol === 'https:',
        (error) => error instanceof UserError && !error.message.includes('s3cret'),
      );
    const inputs = fc.oneof({ weight: 4, arbitrary: damaged }, fc.uint8Array(), fc.json());
    await fc.assert(fc.asyncProperty(inputs, holds), { seed: 1, numRuns: 200, examples: [['['.repeat(10_000)]] });
  });
});

describe('the choice of a cluster', () => {
  const inNamespace = (name: string) => config().replace('namespace: team', `namespace: ${name}`);

  it('takes the flag, then KUBECONFIG, then the home folder', async () => {
    const env = { KUBECONFIG: write('env', inNamespace('env')), HOME: folder };
    write('.kube/config', inNamespace('home'));
    const kubeconfig = write('flag', inNamespace('flag'));
    const chosen = [loadConnection({ kubeconfig }, env), loadConnection({}, env), loadConnection({}, { HOME: folder })];
    expect((await Promise.all(chosen)).map(({ namespace }) => namespace)).toEqual(['flag', 'env', 'home']);
  });

  it('merges the files of KUBECONFIG, with the first winning and the missing skipped', async () => {
    const first = write(
      'first',
      '{current-context: own, contexts: [{name: own, context: {cluster: c, namespace: a}}]}',
    );
    const env = { KUBECONFIG: [join(folder, 'absent'), first, '', write('second', config())].join(delimiter) };
    expect(await loadConnection({}, env)).toMatchObject({ namespace: 'a', server: { origin: url } });
    expect(await loadConnection({ context: 'main' }, env)).toMatchObject({ namespace: 'team' });
  });

  it('never falls back to another cluster', async () => {
    write('.kube/config', config());
    await expect(loadConnection({}, { KUBECONFIG: join(folder, 'absent'), HOME: folder })).rejects.toThrow('ENOENT');
    await expect(loadConnection({}, { HOME: join(folder, 'nobody') })).rejects.toThrow('no cluster is configured');
  });
});
