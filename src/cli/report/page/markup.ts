import { printable } from '../../../utils/text.js';

/** HTML that is safe as it stands. Any other value that goes into a template is text. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const UNUSUAL = /[^ -~]|[&<>"']/;

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.reduce<string>((source, each) => source + sourceOf(each), '');
  if (content === undefined || content === false) return '';
  const text = String(content);
  return UNUSUAL.test(text) ? printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`) : text;
}

/** A template tag. An attribute that takes a value must be in quotes. */
export function markup(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(parts.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
}

const BREAK = new Markup('\n');

/** For a cell, which keeps line breaks. An element for each line would make a large page slow to open. */
export function lines(items: readonly Content[]): Content {
  return items.filter(Boolean).map((item, index) => (index > 0 ? [BREAK, item] : item));
}

export interface Column<T> {
  readonly title: string;
  readonly cell: (item: T) => Content;
}

export function grid<T>(kind: string, columns: readonly Column<T>[], items: readonly T[]): Markup {
  const head = columns.map(({ title }) => markup`<th>${title}`);
  const rows = items.map((item) => markup`<tr>${columns.map(({ cell }) => markup`<td>${cell(item)}`)}</tr>\n`);
  return markup`<table class="${kind}"><thead><tr>${head}<tbody>\n${rows}</table>\n`;
}

const SHOWN_ROWS = 8;

/** A long table shows its first rows, and has the rest behind a click. */
export function foldedGrid<T>(kind: string, columns: readonly Column<T>[], items: readonly T[]): Markup {
  if (items.length <= SHOWN_ROWS + 2) return grid(kind, columns, items);
  const rest = items.slice(SHOWN_ROWS);
  const more = markup`<details class="more"><summary>${rest.length} more</summary>${grid(kind, columns, rest)}</details>`;
  return markup`${grid(kind, columns, items.slice(0, SHOWN_ROWS))}${more}\n`;
}
