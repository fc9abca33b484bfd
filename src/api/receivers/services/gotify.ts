import { oneLine, plainText } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { Options, originOf, pathParts, wrongForm } from '../service-url.js';

export function gotify(url: URL): Composer {
  const options = new Options(url.searchParams, ['title', 'priority', 'disabletls']);
  const path = pathParts(url);
  const token = path.pop() ?? '';
  if (!/^[\w.-]+$/.test(token)) throw wrongForm('gotify://HOST[/PATH]/TOKEN');
  const address = [originOf(url, !options.flag('disabletls', false)), ...path, 'message'].join('/');
  const members = { title: oneLine(options.text('title') ?? 'rekindle'), priority: options.integer('priority') };
  // In a header, the token stays out of the access logs of proxies.
  return (message) => [postJson(address, { message: plainText(message), ...members }, { 'x-gotify-key': token })];
}
