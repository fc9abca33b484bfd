import { inertMarkdown, plainText } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { originOf, wrongForm } from '../service-url.js';

export function googleChat(url: URL): Composer {
  if (!url.searchParams.get('key') || !url.searchParams.get('token')) {
    throw wrongForm('googlechat://chat.googleapis.com/v1/spaces/SPACE/messages?key=KEY&token=TOKEN');
  }
  const address = originOf(url) + url.pathname + url.search;
  return (message) => [postJson(address, { text: inertMarkdown(plainText(message)) })];
}
