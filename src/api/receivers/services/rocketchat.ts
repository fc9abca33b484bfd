import { inertMarkdown, plainText } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { decodePart, Options, originOf, pathParts, wrongForm } from '../service-url.js';

export function rocketchat(url: URL): Composer {
  const options = new Options(url.searchParams, ['title', 'disabletls']);
  // A channel written with its # is the URL's fragment.
  const [id, token, room = url.hash, ...more] = pathParts(url);
  if (!id || !token || more.length > 0) throw wrongForm('rocketchat://[USER@]HOST/ID/TOKEN[/CHANNEL]');
  const address = `${originOf(url, !options.flag('disabletls', false))}/hooks/${id}/${token}`;
  const channel = decodePart(room).replace(/^(?=[^#@])/, '#') || undefined;
  const username = decodePart(url.username) || undefined;
  return (message) => {
    const text = inertMarkdown(plainText(message, options.text('title')));
    return [postJson(address, { text, username, channel, parseUrls: false })];
  };
}
