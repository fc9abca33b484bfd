import { decodeText } from '../../utils/decode-text.js';
import type { Composer } from './request.js';
import { UrlError } from './service-url.js';
import { discord, discordWebhook } from './services/discord.js';
import { generic } from './services/generic.js';
import { googleChat } from './services/google-chat.js';
import { gotify } from './services/gotify.js';
import { mattermost } from './services/mattermost.js';
import { ntfy } from './services/ntfy.js';
import { pushover } from './services/pushover.js';
import { rocketchat } from './services/rocketchat.js';
import { slack, slackWebhook } from './services/slack.js';
import { smtp } from './services/smtp.js';
import { teams, withConnectorReplies } from './services/teams.js';
import { telegram } from './services/telegram.js';
import { webhook } from './services/webhook.js';

type Service = (url: URL) => Composer;

const MAX_URL_BYTES = 16 * 1024;

/** The URLs that these services hand out work as they are. Matched against the host and the path. */
const KNOWN_WEBHOOKS: readonly (readonly [RegExp, Service])[] = [
  [/^hooks\.slack(-gov)?\.com\/services\//, slackWebhook],
  [/^(\w+\.)?discord(app)?\.com\/api\/(v\d+\/)?webhooks\/\d+\/[\w-]+\/?$/, discordWebhook],
  [/^[^/]+\.(api\.powerplatform\.com|logic\.azure\.(com|us)|webhook\.office\.com)\//, teams],
  [/^chat\.googleapis\.com\//, googleChat],
];

function https(url: URL): Composer {
  const [, service = webhook] = KNOWN_WEBHOOKS.find(([pattern]) => pattern.test(url.hostname + url.pathname)) ?? [];
  return service(url);
}

const SERVICES = new Map<string, Service>(
  Object.entries({
    ...{ https, http: webhook, slack, discord, telegram, mattermost, rocketchat, gotify, ntfy, pushover, smtp },
    ...{ googlechat: googleChat, hangouts: googleChat, teams, 'teams+https': teams, 'teams+http': teams },
    ...{ generic, 'generic+https': generic, 'generic+http': generic },
  }),
);

function textOf(bytes: Uint8Array): string {
  if (bytes.length > MAX_URL_BYTES) throw new UrlError(`is longer than ${MAX_URL_BYTES / 1024} KiB`);
  try {
    return decodeText(bytes).trim();
  } catch {
    throw new UrlError('is not text; save it as UTF-8');
  }
}

/** Reads the value in a Secret, as kured's `--notify-url` would take it. Throws nothing but a `UrlError`. */
export function parseDestination(bytes: Uint8Array): Composer {
  const text = textOf(bytes).replace(/^(["'])(.*)\1$/s, '$2');
  if (!text) throw new UrlError('is empty');
  // The URL parser would join two lines into one address without a word.
  if (/\p{Cc}/u.test(text)) throw new UrlError('has a line break or control character; give each URL a key of its own');
  if (/\$\{\w+\}|\$\(\w+\)/.test(text)) throw new UrlError('holds a variable that was never filled in');
  const service = SERVICES.get(/^([\w+]+):\/\//.exec(text)?.[1]?.toLowerCase() ?? '');
  if (!service) {
    const known = [...SERVICES.keys()].filter((scheme) => !scheme.includes('+') && scheme !== 'teams');
    throw new UrlError(`must start with one of these and "://": ${known.join(', ')}`);
  }
  if (!URL.canParse(text)) throw new UrlError('cannot be parsed; in a password, write / ? # as %2F %3F %23');
  const compose = service(new URL(text));
  return (message) => compose(message).map(withConnectorReplies);
}
