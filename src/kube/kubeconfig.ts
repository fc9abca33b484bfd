import { X509Certificate } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { decodeText } from '../utils/decode-text.js';
import { messageOf, UserError } from '../utils/errors.js';
import { fieldsOf } from '../utils/merge-patch.js';
import type { ProxyVariables } from '../utils/proxy.js';
import { readBounded } from '../utils/read-bounded.js';
import { nonEmptyText, shortList } from '../utils/text.js';
import type { Connection, Credentials } from './connection.js';

const MAX_BYTES = 16 * 2 ** 20;

type Fields = Readonly<Record<string, unknown>>;

interface Entry {
  readonly fields: Fields;
  /** Relative paths in an entry start from its own file. */
  readonly file: string;
}

function textOf({ fields }: Entry, name: string): string | undefined {
  return nonEmptyText(fields[name]);
}

async function parseDocument(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    const documents = (await import('yaml')).default.parseAllDocuments(text.replace(/\r\n?/g, '\n'), {
      logLevel: 'error',
    });
    const document = documents.find((each) => each.errors.length > 0 || each.toJS() !== null);
    const [fault] = document?.errors ?? [];
    // The parser's own message quotes the line, which may hold a token.
    if (fault) throw new Error(`line ${fault.linePos?.[0].line ?? 1} is not valid YAML`);
    return document?.toJS();
  }
}

async function readText(file: string): Promise<string> {
  return decodeText(await readBounded(createReadStream(file), MAX_BYTES));
}

async function readDocument(file: string): Promise<Entry> {
  return { fields: fieldsOf(await parseDocument(await readText(file))), file };
}

function find(documents: readonly Entry[], kind: 'context' | 'cluster' | 'user', name: string | undefined): Entry {
  const entries = documents.flatMap(({ fields, file }) => {
    const list = fields[`${kind}s`];
    return Array.isArray(list) ? list.map((item) => ({ fields: fieldsOf(item), file })) : [];
  });
  const entry = entries.find(({ fields }) => fields.name === name);
  if (entry) return { fields: fieldsOf(entry.fields[kind]), file: entry.file };
  const known = shortList(entries.flatMap((other) => textOf(other, 'name') ?? []));
  throw new Error(`it has no ${kind} named "${name ?? ''}"${known && ` (it has ${known})`}`);
}

async function readBeside(entry: Entry, name: string): Promise<string | undefined> {
  const path = textOf(entry, name);
  if (!path) return undefined;
  return readText(resolve(dirname(entry.file), path)).catch((cause: unknown) => {
    throw new Error(`its ${name} cannot be read: ${messageOf(cause)}`, { cause });
  });
}

async function pem(entry: Entry, name: string): Promise<string | undefined> {
  const data = textOf(entry, `${name}-data`);
  return data ? Buffer.from(data, 'base64').toString() : readBeside(entry, name);
}

function impersonation(user: Entry): Credentials['headers'] {
  const [name, uid, groups] = [textOf(user, 'as'), textOf(user, 'as-uid'), user.fields['as-groups']];
  return {
    ...(name && { 'impersonate-user': name }),
    ...(uid && { 'impersonate-uid': uid }),
    ...(Array.isArray(groups) && { 'impersonate-group': groups.map(String) }),
  };
}

async function staticCredentials(cluster: Entry, user: Entry): Promise<Credentials> {
  const token = (await readBeside(user, 'tokenFile')) ?? textOf(user, 'token');
  const username = textOf(user, 'username');
  const login = Buffer.from(`${username ?? ''}:${textOf(user, 'password') ?? ''}`).toString('base64');
  return {
    ca: await pem(cluster, 'certificate-authority'),
    cert: await pem(user, 'client-certificate'),
    key: await pem(user, 'client-key'),
    servername: textOf(cluster, 'tls-server-name'),
    rejectUnauthorized: cluster.fields['insecure-skip-tls-verify'] !== true,
    headers: {
      ...(username && { authorization: `Basic ${login}` }),
      ...(token && { authorization: `Bearer ${token.trim()}` }),
      ...impersonation(user),
    },
  };
}

function insist(check: () => unknown, fault: string): void {
  try {
    check();
  } catch (cause) {
    throw new Error(fault, { cause });
  }
}

/** Each of these would otherwise fail every request, for ever and with a message that names no field. */
function checkCredentials({ ca, cert, key, headers }: Credentials): void {
  if (typeof ca === 'string') insist(() => new X509Certificate(ca), 'its certificate-authority is not a certificate');
  if (Boolean(cert) !== Boolean(key)) throw new Error('it needs both client-certificate and client-key, or neither');
  insist(() => createSecureContext({ cert, key }), 'its client-certificate and client-key are not a pair in PEM form');
  if (/[^ -~]/.test(String(headers.authorization))) throw new Error('its token is not one line of ASCII');
}

/** As in kubectl, a command with a slash in it starts from the kubeconfig's folder. */
function execOf({ fields, file }: Entry): Fields {
  const exec = fieldsOf(fields.exec);
  if (typeof exec.command !== 'string' || !exec.command.includes('/')) return exec;
  return { ...exec, command: resolve(dirname(file), exec.command) };
}

/** The cluster as a credential plugin is told of it. */
function clusterInfo(cluster: Entry, { ca }: Credentials): Fields {
  const { extensions } = cluster.fields;
  const forPlugin = (Array.isArray(extensions) ? extensions : [])
    .map(fieldsOf)
    .find(({ name }) => name === 'client.authentication.k8s.io/exec');
  const shared = ['server', 'tls-server-name', 'insecure-skip-tls-verify', 'proxy-url', 'disable-compression'];
  return {
    ...Object.fromEntries(shared.map((name) => [name, cluster.fields[name] || undefined])),
    'certificate-authority-data': typeof ca === 'string' ? Buffer.from(ca).toString('base64') : undefined,
    config: forPlugin?.extension ?? null,
  };
}

async function loginOf(
  server: URL,
  { cluster, user }: { cluster: Entry; user: Entry },
  isAttended: boolean,
): Promise<Pick<Connection, 'credentials' | 'onRefused'>> {
  const read = (): Promise<Credentials> => staticCredentials(cluster, user);
  const first = await read();
  checkCredentials(first);
  // As in kubectl, no plugin runs for a user who has a token, a password or a certificate.
  if (user.fields.exec && !first.headers.authorization && !first.cert) {
    const { ExecPlugin } = await import('./exec-plugin.js');
    const plugin = new ExecPlugin({ exec: execOf(user), cluster: clusterInfo(cluster, first), isAttended });
    return { credentials: async () => plugin.addTo(await read()), onRefused: (refused) => plugin.forget(refused) };
  }
  if (!user.fields['auth-provider']) return { credentials: read };
  const provide = (await import('./kubeconfig-library.js')).authProvider(server, user.fields['auth-provider']);
  return { credentials: async () => provide(await read()) };
}

async function routeOf(
  server: URL,
  cluster: Entry,
  variables: ProxyVariables,
): Promise<Connection['sendThroughProxy']> {
  const proxyUrl = textOf(cluster, 'proxy-url');
  if (!proxyUrl && !variables.HTTPS_PROXY && !variables.https_proxy) return undefined;
  return (await import('./proxy-route.js')).proxyRoute(server, proxyUrl, variables);
}

interface KubeconfigUse {
  readonly context: string | undefined;
  readonly isAttended: boolean;
  readonly proxyVariables: ProxyVariables;
}

/** Several files merge as in kubectl: the first to define a name wins. */
export async function kubeconfigConnection(files: readonly string[], use: KubeconfigUse): Promise<Connection> {
  try {
    const documents = await Promise.all(files.map(readDocument));
    const name = use.context ?? documents.map((document) => textOf(document, 'current-context')).find(Boolean);
    if (!name) throw new Error('it has no current-context');
    const context = find(documents, 'context', name);
    const cluster = find(documents, 'cluster', textOf(context, 'cluster'));
    const userName = textOf(context, 'user');
    const user = userName ? find(documents, 'user', userName) : { fields: {}, file: context.file };
    const server = textOf(cluster, 'server') ?? '';
    if (!/^https?:\/\//i.test(server) || !URL.canParse(server)) throw new Error('its server is not an https:// URL');
    const url = new URL(server);
    return {
      server: url,
      namespace: textOf(context, 'namespace'),
      ...(await loginOf(url, { cluster, user }, use.isAttended)),
      sendThroughProxy: await routeOf(url, cluster, use.proxyVariables),
    };
  } catch (cause) {
    throw new UserError(`cannot use kubeconfig ${files.join(', ')}: ${messageOf(cause)}`, { cause });
  }
}
