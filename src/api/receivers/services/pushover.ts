import { oneLine, plainText } from '../plain-text.js';
import { type Composer, post } from '../request.js';
import { Options, wrongForm } from '../service-url.js';

// Not 2: an emergency needs further parameters, and repeats until it is acknowledged.
const PRIORITIES = ['-2', '-1', '0', '1'];

export function pushover(url: URL): Composer {
  const options = new Options(url.searchParams, ['title', 'devices', 'priority']);
  if (!/^\w+$/.test(url.password) || !/^\w+$/.test(url.host)) throw wrongForm('pushover://:API_TOKEN@USER_KEY');
  const fields = Object.entries({
    token: url.password,
    user: url.host,
    title: oneLine(options.text('title') ?? ''),
    device: options.list('devices').join(','),
    priority: options.choice('priority', PRIORITIES) ?? '',
  }).filter(([, value]) => value);
  return (message) => {
    const form = new URLSearchParams([...fields, ['message', plainText(message)]]);
    return [post('https://api.pushover.net/1/messages.json', 'application/x-www-form-urlencoded', form.toString())];
  };
}
