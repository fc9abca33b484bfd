import { printable, truncate } from '../../utils/text.js';
import type { Message } from './message.js';

/** Within the limit of every service; Pushover's 1,024 characters is the lowest. */
const MAX_TEXT_LENGTH = 1000;
const MAX_TITLE_LENGTH = 200;
/** Discord's limit. */
const MAX_MARKDOWN_LENGTH = 2000;

const ZERO_WIDTH_SPACE = '\u200b';
const MARKUP = /[\\`*_~|<>@#$]|\][(:]|&\w|:\/\/|www\./i;
/** Starts a list, a rule or a heading's underline. */
const LINE_MARKUP = /^([-+=:]+|\d+[.)])$/;

export function oneLine(text: string): string {
  return truncate(printable(text), MAX_TITLE_LENGTH);
}

/** The title, the headline and the detail on lines of their own, without control characters. */
export function plainText({ headline, detail = '' }: Message, title = ''): string {
  const lines = [oneLine(title), ...headline.split('\n').map(printable), printable(detail)];
  return truncate(lines.filter(Boolean).join('\n'), MAX_TEXT_LENGTH);
}

/** Several services find `@all` or `<!here>` in any text, whatever the request says about formatting. */
export function withoutMentions(text: string): string {
  return text.replace(/[@<]/g, `$&${ZERO_WIDTH_SPACE}`);
}

function inertWord(word: string, index: number): string {
  if (!MARKUP.test(word) && !(index === 0 && LINE_MARKUP.test(word))) return word;
  return `\`${withoutMentions(word).replaceAll('`', "'")}\``;
}

/**
 * Text that any dialect of Markdown shows as it is. Each dialect has its own backslash escapes, or none, but all have
 * code spans, so every word that could mean something goes into one.
 */
export function inertMarkdown(text: string): string {
  const inert = text
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(inertWord).join(' '))
    .join('\n');
  if (inert.length <= MAX_MARKDOWN_LENGTH) return inert;
  // Cut between words: half a code span would let its content out.
  const cut = Math.max(...[' ', '\n'].map((gap) => inert.lastIndexOf(gap, MAX_MARKDOWN_LENGTH - 2)));
  return `${inert.slice(0, cut + 1)}…`;
}
