import { inertMarkdown, plainText } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { basicAuth } from '../service-url.js';

/** Any other HTTP receiver. `text` is there for the many that imitate Slack, the rest for programs. */
export function webhook(url: URL): Composer {
  const headers = basicAuth(url);
  return (message) => {
    const { event, policy, node, time } = message;
    const plain = plainText(message);
    const payload = { version: 1, event, policy, node, time, message: plain, text: inertMarkdown(plain) };
    return [postJson(url.origin + url.pathname + url.search, payload, headers)];
  };
}
