import { plainText, withoutMentions } from '../plain-text.js';
import { type Composer, postJson } from '../request.js';
import { decodePart, Options, UrlError, wrongForm } from '../service-url.js';

const OPTIONS = ['chats,channels', 'title', 'notification', 'preview', 'parsemode'];
const MAX_CHATS = 20;

/** `CHAT`, or `CHAT:TOPIC` in a forum. */
function chatMembers(chat: string): object {
  const [, id, topic] = /^(-?\d+|@\w+)(?::(\d{1,15}))?$/.exec(chat) ?? [];
  if (!id) throw new UrlError('needs numbers or @names in the option chats');
  return { chat_id: id, message_thread_id: topic ? Number(topic) : undefined };
}

export function telegram(url: URL): Composer {
  const options = new Options(url.searchParams, OPTIONS);
  const token = decodePart([url.username, url.password].filter(Boolean).join(':'));
  const chats = options.list('chats').map(chatMembers);
  if (!/^\d+:[\w-]+$/.test(token) || chats.length === 0) throw wrongForm('telegram://BOT_ID:TOKEN@telegram?chats=A,B');
  if (chats.length > MAX_CHATS) throw new UrlError(`names more than ${MAX_CHATS} chats`);
  const manner = {
    disable_notification: !options.flag('notification', true),
    link_preview_options: { is_disabled: true },
  };
  return (message) => {
    const text = withoutMentions(plainText(message, options.text('title')));
    return chats.map((chat) =>
      postJson(`https://api.telegram.org/bot${token}/sendMessage`, { ...chat, text, ...manner }),
    );
  };
}
