import type { Message } from '../message.js';
import { plainText } from '../plain-text.js';
import { type Composer, jsonObject, postJson } from '../request.js';
import { decodePart, ICON_OPTION, iconMember, Options, wrongForm } from '../service-url.js';

const FORM = 'slack://hook:T0000-B0000-TOKEN@webhook, slack://T0000/B0000/TOKEN or slack://xoxb:TOKEN@CHANNEL';
const OPTIONS = ['botname,username', ICON_OPTION, 'title', 'thread_ts', 'color'];
const HOOK = /^(?:hook[-:]|:)?([A-Z0-9]+)[-/,]([A-Z0-9]+)[-/,]([A-Za-z0-9]+)$/;
const API_TOKEN = /^(xox[a-z])[-:]([A-Za-z0-9-]+)$/;

function payload(message: Message, title?: string): object {
  const text = plainText(message, title).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return { text, mrkdwn: false, parse: 'none', link_names: false, unfurl_links: false, unfurl_media: false };
}

/** Slack's errors are lower-case words such as `channel_not_found`, which no token resembles. */
function errorWord(text: unknown): string | undefined {
  return typeof text === 'string' && /^[a-z_]{3,64}$/.test(text) ? text : undefined;
}

function hookRefusal(body: string): string | undefined {
  return body === 'ok' ? undefined : errorWord(body);
}

/** The Web API refuses with status 200. */
function apiRefusal(body: string): string | undefined {
  const reply = jsonObject(body);
  return reply?.ok === true ? undefined : (errorWord(reply?.error) ?? 'not ok');
}

export function slackWebhook(url: URL): Composer {
  return (message) => [{ ...postJson(url.href, payload(message)), refusal: hookRefusal }];
}

export function slack(url: URL): Composer {
  const options = new Options(url.searchParams, OPTIONS);
  const inPath = url.pathname.length > 1;
  const user = decodePart([url.username, url.password].filter(Boolean).join(':'));
  const token = inPath ? url.hostname + url.pathname.replace(/\/$/, '') : user;
  const channel = inPath || url.hostname === 'webhook' ? undefined : decodePart(url.hostname);
  const body = (message: Message): object => ({
    ...payload(message, options.text('title')),
    ...iconMember(options),
    channel,
    username: options.text('botname') ?? (inPath && user ? user : undefined),
    thread_ts: options.text('thread_ts'),
  });

  const hook = HOOK.exec(token);
  if (hook) {
    const address = `https://hooks.slack.com/services/${hook.slice(1).join('/')}`;
    return (message) => [{ ...postJson(address, body(message)), refusal: hookRefusal }];
  }
  const api = API_TOKEN.exec(token);
  if (!api || !channel) throw wrongForm(FORM);
  const headers = {
    authorization: `Bearer ${api.slice(1).join('-')}`,
    'content-type': 'application/json; charset=utf-8',
  };
  return (message) => [
    { ...postJson('https://slack.com/api/chat.postMessage', body(message), headers), refusal: apiRefusal },
  ];
}
