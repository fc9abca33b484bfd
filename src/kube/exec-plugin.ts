import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isatty } from 'node:tty';
import { systemClock } from '../utils/clock.js';
import { formatDuration, SECOND } from '../utils/duration.js';
import { codeOf, messageOf } from '../utils/errors.js';
import { fieldsOf } from '../utils/merge-patch.js';
import { type ProcessResult, runProcess } from '../utils/process.js';
import { readBounded } from '../utils/read-bounded.js';
import { nonEmptyText } from '../utils/text.js';
import type { Credentials } from './connection.js';

type Fields = Readonly<Record<string, unknown>>;

const MODES = ['Never', 'IfAvailable', 'Always'];
const MAX_OUTPUT_BYTES = 2 ** 20;
const UNATTENDED_TIMEOUT_MS = 30 * SECOND;

interface PluginCall {
  /** The user's `exec` in the kubeconfig. */
  readonly exec: Fields;
  /** What a plugin is told if it has `provideClusterInfo`. */
  readonly cluster: Fields;
  /** A person waits for the command: the plugin may talk to them, for as long as they need. */
  readonly isAttended: boolean;
}

interface Login {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly expiresAt: number;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const scalarText = (value: unknown): string =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : (nonEmptyText(value) ?? '');

function environmentFor({ exec, cluster }: PluginCall, interactive: boolean): NodeJS.ProcessEnv {
  const own = listOf(exec.env)
    .map(fieldsOf)
    .map(({ name, value }) => [String(name), scalarText(value)] as const);
  const spec = { interactive, cluster: exec.provideClusterInfo === true ? cluster : undefined };
  const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec };
  return { ...process.env, ...Object.fromEntries(own), KUBERNETES_EXEC_INFO: JSON.stringify(info) };
}

/** Not `runProcess`: a program in a process group of its own cannot read the terminal, and misses Ctrl-C. */
async function runAttended(command: string[], env: NodeJS.ProcessEnv, interactive: boolean): Promise<ProcessResult> {
  const [program = '', ...args] = command;
  const child = spawn(program, args, { env, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'] });
  const nothing = { stdout: '', stderr: '', isWhole: false };
  try {
    const [stdout] = await Promise.all([readBounded(child.stdout, MAX_OUTPUT_BYTES), once(child, 'close')]);
    if (child.signalCode) return { ...nothing, end: 'signalled', signal: child.signalCode };
    return { end: 'exited', code: child.exitCode ?? 1, stdout: String(stdout), stderr: '', isWhole: true };
  } catch (error) {
    child.kill();
    return { ...nothing, end: 'unstarted', error };
  }
}

function failureOf(result: ProcessResult, { command, installHint }: Fields): string | undefined {
  switch (result.end) {
    case 'exited':
      return result.code === 0 ? undefined : result.stderr.trim() || `${String(command)} exited with ${result.code}`;
    case 'signalled':
      return `${result.signal} ended it`;
    case 'unstarted':
      if (codeOf(result.error) !== 'ENOENT') return messageOf(result.error);
      return `${String(command)} is not installed. ${nonEmptyText(installHint) ?? ''}`.trim();
    default:
      return `it did not end within ${formatDuration(UNATTENDED_TIMEOUT_MS)}`;
  }
}

function loginIn(output: string): Login {
  let status: Fields;
  try {
    status = fieldsOf(fieldsOf(JSON.parse(output)).status);
  } catch {
    // The parser's message quotes the output, which may hold a token.
    throw new Error('its output is not JSON');
  }
  const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(nonEmptyText);
  if (Boolean(cert) !== Boolean(key)) throw new Error('it gave only one of a certificate and its key');
  if (!token && !cert) throw new Error('it gave neither a token nor a certificate');
  const expiry = nonEmptyText(status.expirationTimestamp);
  return { token, cert, key, expiresAt: expiry ? Date.parse(expiry) : Infinity };
}

async function logIn(call: PluginCall): Promise<Login> {
  const { exec, isAttended } = call;
  const interactive = isAttended && isatty(0) && exec.interactiveMode !== 'Never';
  if (!interactive && exec.interactiveMode === 'Always') {
    throw new Error('it needs a terminal on standard input (interactiveMode: Always)');
  }
  const [command, env] = [[exec.command, ...listOf(exec.args)].map(String), environmentFor(call, interactive)];
  const limits = { timeoutMs: UNATTENDED_TIMEOUT_MS, maxOutputBytes: MAX_OUTPUT_BYTES };
  const result = await (isAttended
    ? runAttended(command, env, interactive)
    : runProcess(systemClock, { command, env, ...limits }));
  const failure = failureOf(result, exec);
  if (failure !== undefined) throw new Error(failure);
  return loginIn(result.stdout);
}

/** A kubeconfig's credential plugin. As in kubectl, it runs again only when its login has expired or was refused. */
export class ExecPlugin {
  readonly #call: PluginCall;
  #login?: Login;
  #running?: Promise<Login>;

  constructor(call: PluginCall) {
    const { command, interactiveMode } = call.exec;
    if (!nonEmptyText(command)) throw new Error('its exec has no command');
    if (interactiveMode && !MODES.includes(nonEmptyText(interactiveMode) ?? '')) {
      throw new Error(`its interactiveMode must be one of ${MODES.join(', ')}`);
    }
    this.#call = call;
  }

  async addTo(base: Credentials): Promise<Credentials> {
    const { token, cert, key } = await this.#current();
    return { ...base, cert, key, headers: { ...base.headers, ...(token && { authorization: `Bearer ${token}` }) } };
  }

  /** A late refusal of an older login must not ask the person again. */
  forget({ cert, headers }: Credentials): void {
    const { token, cert: ownCert } = this.#login ?? {};
    if (cert === ownCert && headers.authorization === (token && `Bearer ${token}`)) this.#login = undefined;
  }

  async #current(): Promise<Login> {
    if (this.#login && systemClock.now() < this.#login.expiresAt) return this.#login;
    this.#running ??= logIn(this.#call)
      .then((login) => (this.#login = login))
      .finally(() => (this.#running = undefined));
    return this.#running.catch((cause: unknown) => {
      throw new Error(`the credential plugin of the kubeconfig failed: ${messageOf(cause)}`, { cause });
    });
  }
}
