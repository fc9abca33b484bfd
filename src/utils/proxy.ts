import type { IncomingMessage } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { type HttpOptions, httpRequest } from './http-client.js';
import { checkServerIdentity, hostOf } from './server-identity.js';

export type ProxyVariables = Readonly<Record<string, string | undefined>>;

/** Its message holds nothing of the proxy's URL, which may have a password. */
export class ProxyError extends Error {}

const NEVER_PROXIED = ['localhost', '127.0.0.0/8', '::1'];

function isInRange(host: string, range: string): boolean {
  const [address = '', bits] = range.split('/');
  const version = isIP(address);
  const [family, allBits] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = Number(bits ?? allBits);
  if (version !== isIP(host) || !Number.isInteger(prefix) || prefix < 0 || prefix > allBits) return false;
  const list = new BlockList();
  list.addSubnet(address, prefix, family);
  return list.check(host, family);
}

function isExempt(target: URL, entry: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (target.port || '443')) return false;
  const host = hostOf(target);
  return isIP(host) ? isInRange(host, name) : `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`);
}

/** From `HTTPS_PROXY` and `NO_PROXY`. Plain HTTP is for servers close by, and always goes direct. */
export function proxyVariableFor(target: URL, variables: ProxyVariables): string | undefined {
  const read = (name: string): string => (variables[name] || variables[name.toLowerCase()] || '').trim();
  const proxy = read('HTTPS_PROXY');
  if (!proxy || target.protocol !== 'https:') return undefined;
  const entries = read('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/);
  if ([...NEVER_PROXIED, ...entries].some((entry) => entry && isExempt(target, entry))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** The same, if it is a proxy that `requestThrough` can use. */
export function proxyFor(target: URL, variables: ProxyVariables): URL | undefined {
  const url = proxyVariableFor(target, variables);
  if (url === undefined) return undefined;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new ProxyError('HTTPS_PROXY is not an HTTP or HTTPS URL');
  return new URL(url);
}

/** As `httpRequest`, through a tunnel that ends when the signal aborts. */
export function requestThrough(proxy: URL, target: URL, options: HttpOptions): Promise<IncomingMessage> {
  const agent = new HttpsProxyAgent(proxy, { signal: options.signal, checkServerIdentity });
  return new Promise((resolve, reject) => {
    // The library would pass the proxy's refusal on as if the target had sent it.
    agent.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) reject(new ProxyError(`the proxy answered ${statusCode}`));
    });
    httpRequest(target, {
      ...options,
      agent,
      // For a target that is an IP address, the library would check the certificate against the proxy's name.
      checkServerIdentity: (_name, certificate) =>
        checkServerIdentity(options.servername ?? hostOf(target), certificate),
    }).then(resolve, reject);
  });
}
