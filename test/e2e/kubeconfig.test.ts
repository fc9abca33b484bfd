import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { quote } from 'shlex';
import { DEFAULT_KUBERNETES_VERSION, kubernetesPrograms } from '../../src/lab/install/kubernetes.js';
import { run } from '../../src/lab/programs.js';
import { projectPath } from '../../src/lab/project.js';
import { waitFor } from '../../src/lab/wait.js';
import { issueCertificate } from '../../src/webhook/certificate.js';
import { httpTunnel, socksTunnel } from '../support/tunnels.js';

// The real command line, beside the real kubectl, against a server that only notes who calls.
const REKINDLE = [process.execPath, projectPath('dist/rekindle.js')];
const OURS = [...REKINDLE, 'status'];
const KUBECTL = [join(await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION), 'kubectl'), 'get', '--raw=/version'];
const V1 = 'client.authentication.k8s.io/v1';
const FAR_SERVER = { server: 'https://api.invalid:6443' };
const pair = await issueCertificate('api.invalid', 4e12);

let folder: string;
let server;
let port: number;
let logins: Set<string>;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'rekindle-login-'));
  logins = new Set();
  server = createServer(pair, ({ headers }, response) => {
    logins.add(headers.authorization);
    response.end(JSON.stringify({ gitVersion: 'v1.34.3', items: [], metadata: { resourceVersion: '1' } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  port = server.address().port;
});
afterEach(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

function environment(user: object, cluster: object = {}) {
  writeFileSync(join(folder, 'ca.crt'), pair.cert);
  const trust = { 'certificate-authority': 'ca.crt', 'tls-server-name': 'api.invalid' };
  const config = {
    'current-context': 'main',
    contexts: [{ name: 'main', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: `https://127.0.0.1:${port}`, ...trust, ...cluster } }],
    users: [{ name: 'u', user }],
  };
  writeFileSync(join(folder, 'config'), JSON.stringify(config));
  return { PATH: process.env.PATH, HOME: folder, KUBECONFIG: join(folder, 'config') };
}

/** It notes what it is told, runs the script, and gives `$code` as the token. */
function plugin(script: string, more: object = {}) {
  const reply = JSON.stringify({ apiVersion: V1, kind: 'ExecCredential', status: { token: '%s' } });
  const args = ['-c', `echo "$KUBERNETES_EXEC_INFO" | grep . >>"$HOME/told"; ${script}; printf '${reply}' "$code"`];
  return { exec: { apiVersion: V1, command: 'sh', args, interactiveMode: 'IfAvailable', ...more } };
}

function told() {
  const file = join(folder, 'told');
  if (!existsSync(file)) return [];
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  rmSync(file);
  return lines.map((line) => JSON.parse(line));
}

const call = ([program, ...args]: string[], env: object) => run(program, args, { env });
const onTerminal = (words: string[]) => ['script', '-qec', words.map(quote).join(' '), '/dev/null'];

it('shows the prompt of a plugin, and waits for the answer longer than for a request', async () => {
  const [program, ...args] = onTerminal(OURS);
  const child = spawn(program, args, { env: environment(plugin('printf "Code: " >&2; read code')) });
  let screen = '';
  child.stdout.on('data', (text) => (screen += text));
  const closed = once(child, 'close');
  try {
    await waitFor('the prompt', () => screen.includes('Code: ') || child.exitCode !== null);
    expect(screen).toBe('Code: ');
    // A person who is slower than the 15 s that a request may take.
    await new Promise((resolve) => setTimeout(resolve, 16_000));
    child.stdin.write('1234\n');
    expect(await closed).toEqual([0, null]);
  } finally {
    child.kill();
  }
  expect([...logins]).toEqual(['Bearer 1234']);
  expect(told()).toMatchObject([{ spec: { interactive: true } }]);
});

it.each([
  { name: 'no terminal', exec: {}, isTerminal: false },
  { name: 'a terminal that it never wants', exec: { interactiveMode: 'Never' }, isTerminal: true },
  { name: 'a terminal that it needs', exec: { interactiveMode: 'Always' }, isTerminal: true },
  { name: 'provideClusterInfo', exec: { provideClusterInfo: true }, isTerminal: false },
])('tells a plugin what kubectl does, with $name', async ({ exec, isTerminal }) => {
  const proxy = await httpTunnel(port);
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'prod' } }];
  const env = environment(plugin('code=1', exec), { extensions, 'proxy-url': proxy.url, 'disable-compression': true });
  const infos = [];
  for (const words of [KUBECTL, OURS]) {
    expect(await call(isTerminal ? onTerminal(words) : words, env)).toMatchObject({ code: 0 });
    infos.push(told());
  }
  proxy.close();
  expect(infos[1]).toEqual(infos[0]);
  expect(infos[1]).toHaveLength(1);
});

it.each([
  { user: plugin('code=1', { interactiveMode: 'Always' }), says: 'needs a terminal' },
  { user: plugin('echo Open the login page >&2; exit 3'), says: /^Open the login page\n.*exited with 3/s },
  { user: plugin('', { command: 'absent-plugin', installHint: 'Get it from IT.' }), says: 'Get it from IT.' },
])('says why a plugin gave no login: $says', async ({ user, says }) => {
  const { code, stderr } = await call(OURS, environment(user));
  expect(stderr.replace(/ *\n +/g, ' ')).toMatch(says);
  expect([code, ...logins]).toEqual([1]);
});

it("lets no plugin prompt during a shell's completion", async () => {
  const env = environment(plugin('echo Code: >&2; code=1'));
  const { stdout } = await call(onTerminal([...REKINDLE, '__complete', 'explain', '']), env);
  expect(stdout).not.toContain('Code:');
  expect(told()).toMatchObject([{ spec: { interactive: false } }]);
});

it.each([
  { name: 'an HTTP proxy in HTTPS_PROXY', start: httpTunnel, variable: 'HTTPS_PROXY' },
  { name: 'a SOCKS proxy in https_proxy', start: socksTunnel, variable: 'https_proxy' },
  { name: 'a SOCKS proxy in proxy-url', start: socksTunnel },
])('goes through $name, as kubectl does', async ({ start, variable }) => {
  for (const words of [KUBECTL, OURS]) {
    const proxy = await start(port);
    const env = environment({ token: 's3cret' }, { ...FAR_SERVER, ...(!variable && { 'proxy-url': proxy.url }) });
    const result = await call(words, { ...env, ...(variable && { [variable]: proxy.url }) });
    proxy.close();
    expect(result).toMatchObject({ code: 0, stderr: '' });
    expect(new Set(proxy.asked)).toEqual(new Set(['api.invalid:6443']));
  }
});
