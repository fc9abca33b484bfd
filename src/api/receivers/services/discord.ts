import type { Message } from '../message.js';
import { inertMarkdown, plainText } from '../plain-text.js';
import { type Composer, jsonObject, postJson } from '../request.js';
import { Options, pathParts, wrongForm } from '../service-url.js';

const LOOKS = ['color', 'colorerror', 'colorwarn', 'colorinfo', 'colordebug', 'splitlines'];
const OPTIONS = ['title', 'username', 'avatar,avatarurl', 'thread_id', 'json', ...LOOKS];
const NO_MENTIONS = { allowed_mentions: { parse: [] } };
const SUPPRESS_EMBEDS = 4;

function payload(message: Message, title?: string): object {
  return { content: inertMarkdown(plainText(message, title)), flags: SUPPRESS_EMBEDS, ...NO_MENTIONS };
}

/** Without `wait`, Discord reports success even for a message that it does not keep. */
function confirmed(webhook: string, threadId?: string): string {
  const url = new URL(webhook);
  url.searchParams.set('wait', 'true');
  if (threadId) url.searchParams.set('thread_id', threadId);
  return url.href;
}

export function discordWebhook(url: URL): Composer {
  return (message) => [postJson(confirmed(url.href), payload(message))];
}

export function discord(url: URL): Composer {
  const options = new Options(url.searchParams, OPTIONS);
  const path = pathParts(url).join('/');
  if (!/^\d+$/.test(url.host) || !/^[\w-]+$/.test(url.username) || !['', 'raw'].includes(path)) {
    throw wrongForm('discord://TOKEN@WEBHOOK_ID');
  }
  const raw = options.flag('json', path === 'raw');
  const address = confirmed(`https://discord.com/api/webhooks/${url.host}/${url.username}`, options.text('thread_id'));
  return (message) => {
    const body = (raw ? jsonObject(message.headline) : undefined) ?? payload(message, options.text('title'));
    const author = { username: options.text('username'), avatar_url: options.text('avatar') };
    return [postJson(address, { ...author, ...body, ...NO_MENTIONS })];
  };
}
