import { inertMarkdown, plainText } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { decodePart, ICON_OPTION, iconMember, Options, originOf, pathParts, wrongForm } from '../service-url.js';

export function mattermost(url: URL): Composer {
  const options = new Options(url.searchParams, [ICON_OPTION, 'title', 'disabletls']);
  const [token, channel, ...more] = pathParts(url);
  if (!token || more.length > 0) throw wrongForm('mattermost://[USER@]HOST/TOKEN[/CHANNEL]');
  const address = `${originOf(url, !options.flag('disabletls', false))}/hooks/${token}`;
  const author = { username: decodePart(url.username) || undefined, ...iconMember(options) };
  const place = { channel: channel && decodePart(channel) };
  return (message) => [
    postJson(address, { text: inertMarkdown(plainText(message, options.text('title'))), ...author, ...place }),
  ];
}
