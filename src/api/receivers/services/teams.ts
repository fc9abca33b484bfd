import { plainText } from '../plain-text.js';
import { type Composer, postJson, type Request } from '../request.js';
import { originOf, UrlError } from '../service-url.js';

const CONNECTOR = /^https:\/\/([^/]+\.webhook\.office\.com|outlook\.office(365)?\.com)\//;

function connectorStatus(body: string): number | undefined {
  return Number(/returned HTTP error ([45]\d\d)\b/.exec(body)?.[1]) || undefined;
}

function connectorRefusal(body: string): string | undefined {
  if (['', '1'].includes(body.trim()) || connectorStatus(body)) return undefined;
  return 'not delivered; Office 365 connectors are retired, so use the URL of a Teams workflow';
}

/** An Office 365 connector answers 200 whatever happened, and under whichever scheme its URL was written. */
export function withConnectorReplies(request: Request): Request {
  if (request.protocol !== 'http' || !CONNECTOR.test(request.url)) return request;
  return { ...request, statusIn: connectorStatus, refusal: connectorRefusal };
}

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
