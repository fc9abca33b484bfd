import { oneLine, plainText } from '../plain-text.js';
import { type Composer, post } from '../request.js';
import { Options, wrongForm } from '../service-url.js';

/** Any other is left out, as kured does. An emergency, which is 2, would ring until it is acknowledged. */
const PRIORITIES = [-2, -1, 0, 1];

export function pushover(url: URL): Composer {
  const options = new Options(url.searchParams, ['title', 'devices', 'priority']);
  if (!/^\w+$/.test(url.password) || !/^\w+$/.test(url.host)) throw wrongForm('pushover://:API_TOKEN@USER_KEY');
  const priority = options.integer('priority');
  const fields = Object.entries({
    token: url.password,
    user: url.host,
    title: oneLine(options.text('title') ?? ''),
    device: options.list('devices').join(','),
    priority: PRIORITIES.find((known) => known === priority)?.toString() ?? '',
  }).filter(([, value]) => value);
  return (message) => {
    const form = new URLSearchParams([...fields, ['message', plainText(message)]]);
    return [post('https://api.pushover.net/1/messages.json', 'application/x-www-form-urlencoded', form.toString())];
  };
}
