import { plainText } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { originOf, UrlError } from '../service-url.js';

/** An Adaptive Card, for the workflow trigger "When a Teams webhook request is received". */
export function teams(url: URL): Composer {
  if (url.protocol === 'teams:') {
    throw new UrlError('is for an Office 365 connector, which Microsoft has retired; use the URL of a Teams workflow');
  }
  const address = originOf(url, url.protocol !== 'teams+http:') + url.pathname + url.search;
  return (message) => {
    // A TextBlock would read its text as Markdown; a TextRun does not.
    const body = plainText(message)
      .split('\n')
      .map((text) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] }));
    const $schema = 'http://adaptivecards.io/schemas/adaptive-card.json';
    const content = { $schema, type: 'AdaptiveCard', version: '1.2', body };
    const card = { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content };
    return [postJson(address, { type: 'message', attachments: [card] })];
  };
}
