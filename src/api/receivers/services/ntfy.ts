import { plainText } from '../plain-text.js';
import { type Composer, post } from '../request.js';
import { basicAuth, Options, originOf, pathParts, wrongForm } from '../service-url.js';

const PASSED_ON = ['title', 'tags', 'actions', 'click', 'attach', 'filename', 'email', 'icon'];
const SWITCHES = ['cache', 'firebase'];
const OPTIONS = ['scheme', 'priority', 'delay,at,in', ...PASSED_ON, ...SWITCHES];
const PRIORITIES = ['1', '2', '3', '4', '5', 'min', 'low', 'default', 'high', 'max', 'urgent'];

export function ntfy(url: URL): Composer {
  const options = new Options(url.searchParams, OPTIONS);
  const path = pathParts(url);
  if (!/^[\w-]{1,64}$/.test(path.at(-1) ?? '')) throw wrongForm('ntfy://[USER:PASSWORD@]HOST/TOPIC');
  const origin = originOf(url, options.choice('scheme', ['https', 'http']) !== 'http');
  const address = new URL([origin, ...path].join('/'));
  // ntfy takes these as headers too, but a query can hold any text.
  const parameters = [
    ...[...PASSED_ON, 'delay'].map((name) => [name, options.text(name)] as const),
    ...SWITCHES.map((name) => [name, options.flag(name, true) ? undefined : 'no'] as const),
    ['priority', options.choice('priority', PRIORITIES)] as const,
  ];
  for (const [name, value] of parameters) if (value) address.searchParams.set(name, value);
  const headers = basicAuth(url);
  return (message) => [post(address.href, 'text/plain; charset=utf-8', plainText(message), headers)];
}
