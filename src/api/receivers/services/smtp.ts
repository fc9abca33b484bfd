import { hostOf } from '../../../utils/server-identity.js';
import { oneLine, plainText } from '../plain-text.js';
import type { Composer, MailRequest } from '../request.js';
import { decodePart, Options, originOf, UrlError, wrongForm } from '../service-url.js';

const FORM = 'smtp://[USER:PASSWORD@]HOST[:PORT]/?from=ADDRESS&to=ADDRESS,ADDRESS';
const OPTIONS = [
  ...['from,fromaddress', 'fromname', 'to,toaddresses', 'subject,title'],
  ...['auth', 'encryption', 'usestarttls,starttls', 'clienthost', 'usehtml'],
];
const IMPLICIT_TLS_PORT = 465;
const MAX_RECIPIENTS = 20;
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

function address(text: string): string {
  // In a query, the + of `ops+nodes@` has become a space.
  const restored = text.trim().replaceAll(' ', '+');
  if (!/^[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\p{L}\p{N}.-]{1,253}$/u.test(restored)) {
    throw new UrlError('needs bare mail addresses in the options from and to');
  }
  return restored;
}

function loginOf(url: URL, options: Options): MailRequest['login'] {
  const auth = options.choice('auth', ['None', 'Plain', 'Login', 'CRAMMD5', 'OAuth2', 'Unknown']) ?? 'Unknown';
  if (auth === 'None' || (auth === 'Unknown' && !url.username)) return undefined;
  if (!url.username || !url.password) throw new UrlError('needs both a user and a password to log in');
  const method = auth === 'CRAMMD5' ? 'CRAM-MD5' : auth === 'OAuth2' ? 'XOAUTH2' : undefined;
  return { method, user: decodePart(url.username), pass: decodePart(url.password) };
}

function tlsOf(options: Options, port: number, hasPasswordToProtect: boolean): MailRequest['tls'] {
  const encryption = options.choice('encryption', ['Auto', 'None', 'ExplicitTLS', 'ImplicitTLS']) ?? 'Auto';
  if (encryption === 'ImplicitTLS' || (encryption === 'Auto' && port === IMPLICIT_TLS_PORT)) return 'implicit';
  if (encryption === 'ExplicitTLS') return 'required';
  if (options.flag('usestarttls', true)) return hasPasswordToProtect ? 'required' : 'offered';
  if (hasPasswordToProtect) throw new UrlError('would send its password unencrypted; remove the option usestarttls');
  return 'never';
}

function clientHostOf(options: Options): string | undefined {
  const name = options.text('clienthost') ?? 'localhost';
  if (!/^[\w.:[\]-]+$/.test(name)) throw new UrlError('needs a host name or auto for the option clienthost');
  return name === 'auto' ? undefined : name;
}

export function smtp(url: URL): Composer {
  const options = new Options(url.searchParams, OPTIONS);
  const sender = options.text('from');
  const recipients = options.list('to').map(address);
  if (!sender || recipients.length === 0) throw wrongForm(FORM);
  if (recipients.length > MAX_RECIPIENTS) throw new UrlError(`names more than ${MAX_RECIPIENTS} recipients`);
  const host = hostOf(new URL(originOf(url)));
  const port = Number(url.port) || 25;
  const login = loginOf(url, options);
  const hasPasswordToProtect = login !== undefined && login.method !== 'CRAM-MD5' && !LOOPBACK.includes(host);
  const server = {
    host,
    port,
    login,
    tls: tlsOf(options, port, hasPasswordToProtect),
    clientHost: clientHostOf(options),
  };
  const from = { name: oneLine(options.text('fromname') ?? 'rekindle'), address: address(sender) };
  return (message) => {
    const subject = oneLine(options.text('subject') ?? message.headline);
    return recipients.map((to) => ({ protocol: 'smtp', ...server, from, to, subject, text: plainText(message) }));
  };
}
