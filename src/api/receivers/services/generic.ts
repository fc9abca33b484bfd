import { printable, truncate } from '../../../utils/text.js';
import type { Message } from '../message.js';
import { inertMarkdown } from '../plain-text.js';
import { type Composer, jsonObject, post } from '../request.js';
import { basicAuth, Options, originOf, UrlError } from '../service-url.js';

const OPTIONS = ['template', 'title', 'titlekey', 'messagekey', 'contenttype', 'method', 'disabletls'];
const FRAMING_HEADERS = ['content-length', 'transfer-encoding', 'connection'];
const MAX_DETAIL_LENGTH = 1000;

type Pair = [string, string];

function withPrefix(query: readonly Pair[], prefix: string): Pair[] {
  return query.filter(([key]) => key.startsWith(prefix)).map(([key, value]) => [key.slice(prefix.length), value]);
}

function header([key, value]: Pair): Pair {
  // `@contentType` is how the URL form spells Content-Type.
  const name = key.replace(/(?<=[a-z])(?=[A-Z])/g, '-').toLowerCase();
  if (!/^[\w-]+$/.test(name) || !/^[ -~]*$/.test(value) || FRAMING_HEADERS.includes(name)) {
    throw new UrlError(
      'has a header that cannot be sent: names and values must be printable ASCII, and not set framing',
    );
  }
  return [name, value];
}

/** The query without our options. `__title` is how the receiver is given a `title` of its own. */
function receiverQuery(query: readonly Pair[]): string {
  const kept = query
    .filter(([key]) => !OPTIONS.includes(key.toLowerCase()) && !/^[@$]/.test(key))
    .map(([key, value]): Pair => [key.startsWith('__') && OPTIONS.includes(key.slice(2)) ? key.slice(2) : key, value]);
  return kept.length > 0 ? `?${new URLSearchParams(kept).toString()}` : '';
}

/** Only the policy's author knows what this receiver reads, so the headline is left as it is. */
function textOf({ headline, detail }: Message): string {
  return detail ? `${headline}\n${inertMarkdown(truncate(printable(detail), MAX_DETAIL_LENGTH))}` : headline;
}

export function generic(url: URL): Composer {
  const query = [...url.searchParams];
  const options = new Options(
    query.filter(([key]) => OPTIONS.includes(key.toLowerCase())),
    OPTIONS,
  );
  const secure = !options.flag('disabletls', url.protocol === 'generic+http:');
  const address = originOf(url, secure) + url.pathname + receiverQuery(query);
  const method = options.choice('method', ['POST', 'PUT', 'PATCH', 'GET']) ?? 'POST';
  const [, contentType] = header(['content-type', options.text('contenttype') ?? 'application/json']);
  const headers = { ...basicAuth(url), ...Object.fromEntries(withPrefix(query, '@').map(header)) };
  const asJson = options.choice('template', ['json']) !== undefined;

  const body = (message: Message): string => {
    // A template that is JSON is the whole payload, and the detail would spoil it.
    if (!asJson) return jsonObject(message.headline) ? message.headline : textOf(message);
    return JSON.stringify({
      [options.text('titlekey') ?? 'title']: options.text('title'),
      ...Object.fromEntries(withPrefix(query, '$')),
      [options.text('messagekey') ?? 'message']: textOf(message),
    });
  };
  return (message) => [{ ...post(address, contentType, body(message), headers), method }];
}
