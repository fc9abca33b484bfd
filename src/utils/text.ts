export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu;

/** One line that is safe on a terminal: control characters and direction overrides become spaces. */
export function printable(text: string): string {
  return text.replace(CONTROLS, ' ').trim();
}

/** With a full stop, so that another sentence can follow a text from elsewhere. */
export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/** `a, b, c and 2 more`. Sorted, because a message that changes between passes causes a write on each. */
export function shortList(items: Iterable<string>, shown = 3): string {
  const sorted = [...items].sort();
  const hidden = sorted.length - shown;
  return `${sorted.slice(0, shown).join(', ')}${hidden > 0 ? ` and ${hidden} more` : ''}`;
}

/** Orders by code unit, so that the result does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** A user's text as it is cited in a message: in quotes, on one line and not too long. */
export function quoted(text: string, maxLength = 80): string {
  return `"${truncate(text, maxLength).replace(CONTROLS, ' ')}"`;
}

/** Undefined for anything but a string with something in it. */
export function nonEmptyText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
