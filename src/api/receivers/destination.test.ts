import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Receiver } from '../../../test/support/receiver.js';
import { networkSender } from '../../notify/send.js';
import { systemClock } from '../../utils/clock.js';
import { parseDestination } from './destination.js';
import type { Message } from './message.js';
import type { HttpRequest } from './request.js';
import { UrlError } from './service-url.js';

const time = '2026-01-05T02:00:00Z';
const message: Message = { event: 'drain', policy: 'pool', node: 'a', headline: '⏳ Draining node a', time };
const text = message.headline;
const requests = (url, what = message) => parseDestination(Buffer.from(url))(what) as HttpRequest[];
const basic = (login) => `Basic ${Buffer.from(login).toString('base64')}`;

const slack = { text, mrkdwn: false, parse: 'none', link_names: false, unfurl_links: false, unfurl_media: false };
const discord = { content: text, flags: 4, allowed_mentions: { parse: [] } };
const card = {
  type: 'message',
  attachments: [
    {
      contentType: 'application/vnd.microsoft.card.adaptive',
      contentUrl: null,
      content: {
        $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
        type: 'AdaptiveCard',
        version: '1.2',
        body: [{ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] }],
      },
    },
  ],
};
const SLACK_HOOK = 'https://hooks.slack.com/services/T01/B02/s3cret';
const WORKFLOW = 'workflows/1/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sig=s3cret';

const FORMS = [
  { url: 'slack://T01/B02/s3cret', to: SLACK_HOOK, body: slack },
  { url: 'slack://night%20bot@T01/B02/s3cret', to: SLACK_HOOK, body: { ...slack, username: 'night bot' } },
  {
    url: 'slack://hook:T01-B02-s3cret@webhook?BotName=bot&icon=:ghost:&color=good&title=prod',
    to: SLACK_HOOK,
    body: { ...slack, text: `prod\n${text}`, username: 'bot', icon_emoji: ':ghost:' },
  },
  { url: SLACK_HOOK, to: SLACK_HOOK, body: slack },
  {
    url: 'slack://xoxb:1-2-s3cret@C0123ABC?thread_ts=1.2&icon_url=https://example.com/i.png',
    to: 'https://slack.com/api/chat.postMessage',
    headers: { authorization: 'Bearer xoxb-1-2-s3cret', 'content-type': 'application/json; charset=utf-8' },
    body: { ...slack, channel: 'C0123ABC', thread_ts: '1.2', icon_url: 'https://example.com/i.png' },
  },
  {
    url: 'slack://xoxb-1-2-s3cret@C0123ABC',
    to: 'https://slack.com/api/chat.postMessage',
    headers: { authorization: 'Bearer xoxb-1-2-s3cret' },
    body: { ...slack, channel: 'C0123ABC' },
  },
  { url: 'discord://s3cret-_X@123', to: 'https://discord.com/api/webhooks/123/s3cret-_X?wait=true', body: discord },
  {
    url: 'discord://s3cret@123?username=bot&avatar=https://example.com/i.png&splitLines=no&thread_id=9',
    to: 'https://discord.com/api/webhooks/123/s3cret?wait=true&thread_id=9',
    body: { ...discord, username: 'bot', avatar_url: 'https://example.com/i.png' },
  },
  {
    url: 'https://discord.com/api/webhooks/123/s3cret?thread_id=9',
    to: 'https://discord.com/api/webhooks/123/s3cret?thread_id=9&wait=true',
    body: discord,
  },
  {
    url: 'telegram://42:s3cret@telegram?chats=-100123:7&notification=No&parseMode=HTML',
    to: 'https://api.telegram.org/bot42:s3cret/sendMessage',
    body: {
      ...{ chat_id: '-100123', message_thread_id: 7, text },
      ...{ disable_notification: true, link_preview_options: { is_disabled: true } },
    },
  },
  {
    url: 'mattermost://bot@chat.example.com:8065/s3cret/ops?icon=robot',
    to: 'https://chat.example.com:8065/hooks/s3cret',
    body: { text, username: 'bot', channel: 'ops', icon_emoji: 'robot' },
  },
  { url: 'mattermost://chat/s3cret?disabletls=yes', to: 'http://chat/hooks/s3cret', body: { text } },
  ...[
    ['', undefined],
    ['/ops', '#ops'],
    ['/#ops', '#ops'],
    ['/@ada', '@ada'],
  ].map(([room, channel]) => ({
    url: `rocketchat://bot@chat.example.com/id/s3cret${room}`,
    to: 'https://chat.example.com/hooks/id/s3cret',
    body: { text, username: 'bot', channel, parseUrls: false },
  })),
  {
    url: 'gotify://push.example.com/sub/As3cret.-_/?priority=5&title=prod',
    to: 'https://push.example.com/sub/message',
    headers: { 'x-gotify-key': 'As3cret.-_' },
    body: { message: text, title: 'prod', priority: 5 },
  },
  {
    url: 'gotify://push/As3cret?DisableTLS=Yes',
    to: 'http://push/message',
    body: { message: text, title: 'rekindle' },
  },
  {
    url: 'ntfy://ada:s3cret%2F@ntfy.example.com/nodes?title=Pr%C3%B6d&priority=High&tags=a,b&cache=no&in=1m',
    to: 'https://ntfy.example.com/nodes?title=Pr%C3%B6d&tags=a%2Cb&delay=1m&cache=no&priority=high',
    headers: { authorization: basic('ada:s3cret/'), 'content-type': 'text/plain; charset=utf-8' },
    body: text,
  },
  {
    url: 'ntfy://:tk_s3cret@ntfy/nodes?scheme=http',
    to: 'http://ntfy/nodes',
    headers: { authorization: basic(':tk_s3cret') },
    body: text,
  },
  {
    url: 'pushover://shoutrrr:s3cret@uSeRkEy/?devices=a,b&priority=1',
    to: 'https://api.pushover.net/1/messages.json',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: 'token=s3cret&user=uSeRkEy&device=a%2Cb&priority=1&message=%E2%8F%B3+Draining+node+a',
  },
  {
    url: 'pushover://shoutrrr:s3cret@uSeRkEy/?priority=2',
    to: 'https://api.pushover.net/1/messages.json',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: 'token=s3cret&user=uSeRkEy&message=%E2%8F%B3+Draining+node+a',
  },
  {
    url: 'hangouts://chat.googleapis.com/v1/spaces/S/messages?key=k&token=s3cret',
    to: 'https://chat.googleapis.com/v1/spaces/S/messages?key=k&token=s3cret',
    body: { text },
  },
  {
    url: 'googlechat://chat.googleapis.com/v1/spaces/S/messages?key=k&token=s3cret%3D',
    to: 'https://chat.googleapis.com/v1/spaces/S/messages?key=k&token=s3cret%3D',
    body: { text },
  },
  {
    url: `https://env.01.environment.api.powerplatform.com:443/${WORKFLOW}`,
    to: `https://env.01.environment.api.powerplatform.com/${WORKFLOW}`,
    body: card,
  },
  {
    url: `https://prod-1.westeurope.logic.azure.com/${WORKFLOW}`,
    to: `https://prod-1.westeurope.logic.azure.com/${WORKFLOW}`,
    body: card,
  },
  { url: `teams+https://flows.example.com/${WORKFLOW}`, to: `https://flows.example.com/${WORKFLOW}`, body: card },
  { url: 'generic://example.com/s3cret?a=1', to: 'https://example.com/s3cret?a=1', body: text },
  {
    url: 'generic+http://example.com/in?template=json&messagekey=text&title=prod&$team=ops&@apiKey=s3cret&__title=x&method=put',
    method: 'PUT',
    to: 'http://example.com/in?title=x',
    headers: { 'api-key': 's3cret', 'content-type': 'application/json' },
    body: { title: 'prod', team: 'ops', text },
  },
  {
    url: 'generic://example.com/s3cret?disabletls=yes&contenttype=text/plain',
    to: 'http://example.com/s3cret',
    headers: { 'content-type': 'text/plain' },
    body: text,
  },
  {
    url: 'https://ada:s3cret@example.com/in?a=%2F',
    to: 'https://example.com/in?a=%2F',
    headers: { authorization: basic('ada:s3cret'), 'content-type': 'application/json' },
    body: { version: 1, event: 'drain', policy: 'pool', node: 'a', time, message: text, text },
  },
];

describe('each URL form, sent to a local server in place of the service', () => {
  let receiver: Receiver;
  beforeAll(async () => {
    receiver = await Receiver.start();
    receiver.answer = (response, { path }) => response.end(path.includes('postMessage') ? '{"ok":true}' : 'ok');
  });
  afterAll(() => receiver.stop());

  it.each(FORMS)('$url', async ({ url, to, method = 'POST', headers = {}, body }) => {
    const [request, ...more] = requests(url);
    expect([request.url, ...more]).toEqual([to]);
    const path = to.slice(new URL(to).origin.length);

    const send = networkSender(systemClock);
    const failure = await send({ ...request, url: receiver.url + path }, { signal: new AbortController().signal });

    expect(failure).toBeUndefined();
    const received = receiver.requests.pop()!;
    expect(received).toMatchObject({ method, path, headers });
    expect(typeof body === 'string' ? received.body : JSON.parse(received.body)).toEqual(body);
  });
});

it('makes one request for each Telegram chat', () => {
  const bodies = requests('telegram://42:s3cret@telegram?channels=@ops, 7').map(({ body }) => JSON.parse(body));
  expect(bodies.map(({ chat_id }) => chat_id)).toEqual(['@ops', '7']);
});

describe('a template that is a whole JSON payload', () => {
  const json = { ...message, headline: '{"content": "@everyone a", "allowed_mentions": null}', detail: '"}' };

  it('goes to a generic receiver untouched', () => {
    expect(requests('generic://example.com/in', json)[0].body).toBe(json.headline);
  });

  it('goes to a raw Discord webhook, still with mentions off', () => {
    const { body } = requests('discord://s3cret@123/raw', json)[0];
    expect(JSON.parse(body)).toEqual({ content: '@everyone a', allowed_mentions: { parse: [] } });
  });
});

describe('text from a node', () => {
  const detail = '<!channel> @everyone <@U1> *bold* [here](https://example.com) `x`\r\n# heading\u001b[2J';
  const bodyOf = (url) => requests(url, { ...message, headline: 'Failed', detail })[0].body;
  const inert =
    "Failed\n`<\u200b!channel>` `@\u200beveryone` `<\u200b@\u200bU1>` `*bold*` `[here](https://example.com)` `'x'` `#` heading [2J";

  it.each([
    ['discord://s3cret@123', 'content'],
    ['mattermost://chat/s3cret', 'text'],
    ['rocketchat://chat/id/s3cret', 'text'],
    ['googlechat://chat.googleapis.com/v1?key=k&token=t', 'text'],
    ['generic://example.com/in?template=json', 'message'],
    ['https://example.com/in', 'text'],
  ])('is no markup or mention for %s', (url, member) => {
    expect(JSON.parse(bodyOf(url))[member]).toBe(inert);
  });

  it('is escaped for Slack, which is also told not to format it', () => {
    expect(JSON.parse(bodyOf(SLACK_HOOK))).toEqual({
      ...slack,
      text: 'Failed\n&lt;!channel&gt; @everyone &lt;@U1&gt; *bold* [here](https://example.com) `x` # heading [2J',
    });
  });

  it('mentions nobody on Telegram, and has no parse mode', () => {
    const body = JSON.parse(bodyOf('telegram://42:s3cret@telegram?chats=1&parsemode=Markdown'));
    expect(body.text).toContain('@\u200beveryone');
    expect(body).not.toHaveProperty('parse_mode');
  });
});

describe('a URL as people save it', () => {
  const url = 'discord://s3cret@123';
  it.each([
    { name: 'a final line break', bytes: Buffer.from(`${url}\r\n`) },
    { name: 'spaces around it', bytes: Buffer.from(`  ${url}\t `) },
    { name: 'double quotes', bytes: Buffer.from(`"${url}"\n`) },
    { name: 'single quotes', bytes: Buffer.from(`'${url}'`) },
    { name: 'a byte order mark', bytes: Buffer.from(`\ufeff${url}`) },
    { name: 'UTF-16', bytes: Buffer.from(`\ufeff${url}\r\n`, 'utf16le') },
    { name: 'a capital scheme', bytes: Buffer.from('Discord://s3cret@123') },
  ])('reads the same with $name', ({ bytes }) => {
    expect(parseDestination(bytes)(message)).toEqual(requests(url));
  });
});

const BAD = [
  ['', 'is empty'],
  ['s3cret', 'must start with one of these and "://": https, http, slack'],
  ['s3cret://example.com', 'must start with one of'],
  ['constructor://s3cret', 'must start with one of'],
  ['https://example.com/s3cret\nhttps://example.com/b', 'has a line break'],
  ['discord://${S3CRET}@123', 'holds a variable'],
  [`https://example.com/${'s3cret'.repeat(3000)}`, 'is longer than 16 KiB'],
  ['smtp://ada:s3c/ret@mail/?from=a@b&to=c@d', 'cannot be parsed'],
  ['teams://group@tenant/s3cret/owner?host=org.webhook.office.com', 'use the URL of a Teams workflow'],
  ['slack://s3cret@channel', 'must have the form slack://hook:'],
  ['slack://xoxb:s3cret@webhook', 'must have the form slack://hook:'],
  ['slack://T01/B02/s3cret?s3cret=1', 'has an unknown option; known are: botname, icon, title'],
  ['discord://123@s3cret', 'must have the form discord://TOKEN@WEBHOOK_ID'],
  ['telegram://42:s3cret@telegram', 'must have the form telegram://'],
  ['telegram://42:s3cret@telegram?chats=s3cret', 'needs numbers or @names'],
  ['telegram://42:s3cret@telegram?chats=1&notification=s3cret', 'needs yes or no for the option notification'],
  [`telegram://42:s3cret@telegram?chats=${'1,'.repeat(21)}`, 'names more than 20 chats'],
  ['mattermost://s3cret', 'must have the form mattermost://'],
  ['mattermost:///s3cret', 'has no valid host name'],
  ['rocketchat://chat/s3cret', 'must have the form rocketchat://'],
  ['gotify://push/s3cret?priority=s3cret', 'needs a whole number for the option priority'],
  ['ntfy://s3cret', 'must have the form ntfy://'],
  ['ntfy://ada:s3cret%@ntfy/nodes', 'write a literal % as %25'],
  ['pushover://:s3cret@user?priority=high', 'needs a whole number for the option priority'],
  ['generic://example.com/?@Key=s3cret%0D%0AHost:%20other', 'has a header that cannot be sent'],
  ['generic://example.com/?@Content-Length=s3cret', 'has a header that cannot be sent'],
  ['generic://example.com/?template=s3cret', 'needs one of json for the option template'],
  ['smtp://ada:s3cret@mail/?from=a@b', 'must have the form smtp://'],
  ['smtp://mail/?from=a@b&to=s3cret@d%0D%0ABcc:e@f', 'needs bare mail addresses'],
  ['smtp://s3cret@mail/?from=a@b&to=c@d', 'needs both a user and a password'],
  ['smtp://ada:s3cret@mail/?from=a@b&to=c@d&usestarttls=no', 'would send its password unencrypted'],
];

it.each(BAD.map(([url, fault]) => ({ name: url.slice(0, 70), url, fault })))(
  'refuses $name without quoting it',
  ({ url, fault }) => {
    expect(() => requests(url)).toThrow(fault);
    expect(() => requests(url)).not.toThrow(/s3c/i);
  },
);

it('gives requests or its own error for any input', () => {
  const sample = fc.constantFrom(...[...FORMS.map(({ url }) => url), ...BAD.map(([url]) => url)]);
  const insert = fc.oneof(fc.constantFrom(...'%@:/?#&=\\[] "\u00e9'), fc.string({ unit: 'binary', maxLength: 4 }));
  const mutated = fc
    .tuple(sample, fc.nat(120), fc.nat(4), insert)
    .map(([url, at, cut, put]) => Buffer.from(url.slice(0, at) + put + url.slice(at + cut)));
  const holds = (bytes: Uint8Array) => {
    let compose;
    try {
      compose = parseDestination(bytes);
    } catch (error) {
      return error instanceof UrlError && !/s3c/i.test(error.message);
    }
    return compose(message).every((request) => request.protocol === 'smtp' || URL.canParse(request.url));
  };
  fc.assert(fc.property(fc.oneof(mutated, mutated, mutated, fc.uint8Array()), holds), { seed: 1, numRuns: 5000 });
  expect(holds(Buffer.alloc(1 << 20, 'a'))).toBe(true);
});
