import type { Secret } from '../../api/builtin.js';
import { parseServerUrl } from '../../decisions/alerts.js';
import { decodeText } from '../../utils/decode-text.js';

/** Where a Prometheus is, and how to log in. */
export interface PrometheusServer {
  /** Without user name and password. */
  readonly url: URL;
  readonly authorization?: string;
  /** For the header X-Scope-OrgID of Mimir and Cortex. */
  readonly tenant?: string;
  readonly ca?: string;
  /** Texts to take out of whatever the server says, in case it repeats them. */
  readonly secrets: readonly string[];
}

function readKey({ data = {} }: Secret, key: string): string | undefined {
  try {
    // A file given to `kubectl create secret` ends in a line break, which is no part of the value.
    return decodeText(Buffer.from(data[key] ?? '', 'base64')).replace(/\r?\n$/, '') || undefined;
  } catch {
    throw new Error(`its key ${key} is not text`);
  }
}

function readHeaderValue(secret: Secret, key: string): string | undefined {
  const value = readKey(secret, key)?.trim();
  if (value && !/^[!-~]+$/.test(value))
    throw new Error(`its ${key} has a space, a line break or a non-ASCII character`);
  return value;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function loginOf(secret: Secret, url: URL): { readonly authorization?: string; readonly secrets: string[] } {
  const token = readHeaderValue(secret, 'token');
  const username = readKey(secret, 'username') ?? decoded(url.username);
  const password = readKey(secret, 'password') ?? decoded(url.password);
  const hasPassword = username !== '' || password !== '';
  if (token && hasPassword) throw new Error('it has both a token and a user name or password; keep one');
  if (token) return { authorization: `Bearer ${token}`, secrets: [token] };
  if (!hasPassword) return { secrets: [] };
  const login = Buffer.from(`${username}:${password}`).toString('base64');
  return { authorization: `Basic ${login}`, secrets: [login, password || username] };
}

/** Throws a message that names keys, never their values. */
export function serverFromSecret(secret: Secret): PrometheusServer {
  const text = readKey(secret, 'url');
  if (!text) throw new Error('it has no key url');
  const url = parseServerUrl(text);
  if (!url) throw new Error('its url is not an http:// or https:// URL');
  const ca = readKey(secret, 'ca.crt');
  if (ca && !ca.includes('-----BEGIN CERTIFICATE-----')) throw new Error('its ca.crt is not a PEM certificate');
  const { authorization, secrets } = loginOf(secret, url);
  url.username = '';
  url.password = '';
  const inUrl = [url.pathname.replace(/\/$/, ''), url.search.slice(1), ...url.searchParams.values()];
  const tenant = readHeaderValue(secret, 'tenant');
  return { url, authorization, tenant, ca, secrets: [...secrets, ...inUrl].filter(Boolean) };
}
