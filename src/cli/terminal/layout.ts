import { printable } from '../../utils/text.js';
import type { Style } from '../output.js';

export type Tone = Style;

export interface Span {
  readonly text: string;
  readonly tone?: Tone;
}

export type Line = readonly (Span | string)[];

/** In the last column of a table, a list stands for several paragraphs. */
export type Cell = Span | string | readonly (Span | string)[];

const GAP = 2;
const NARROWEST_TEXT = 30;
const HANGING_INDENT = 4;

export function spanOf(part: Span | string): Span {
  return typeof part === 'string' ? { text: part } : part;
}

export function plainText(lines: readonly Line[]): string {
  return lines.map((line) => line.map((part) => spanOf(part).text).join('')).join('\n');
}

/** A word that is longer than the width stays whole, so that a name or a URL can be copied. */
function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of printable(text).split(/ +/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Wrapped text, with `prefix` before its first line and as many spaces before the others. */
export function paragraph(content: Span | string, width: number, prefix = ''): Line[] {
  const { text, tone } = spanOf(content);
  const indent = ' '.repeat(prefix.length);
  return wrap(text, width - prefix.length).map((line, index) => [index === 0 ? prefix : indent, { text: line, tone }]);
}

function spansOf(cell: Cell | undefined = ''): Span[] {
  const parts = typeof cell === 'string' || 'text' in cell ? [cell] : cell;
  return parts
    .map(spanOf)
    .map(({ text, tone }) => ({ text: printable(text), tone }))
    .filter(({ text }) => text !== '');
}

function tableRow(row: readonly (readonly Span[])[], widths: readonly number[], width: number): Line[] {
  const head = widths.map((room, column) => {
    const { text = '', tone } = row[column]?.[0] ?? {};
    return { text: text.padEnd(room), tone };
  });
  const texts = row[widths.length] ?? [];
  if (width === Infinity) return [[...head, ...texts.flatMap((span, index) => (index > 0 ? ['; ', span] : [span]))]];
  const used = widths.reduce((sum, room) => sum + room, 0);
  const fits = width - used >= NARROWEST_TEXT || texts.every(({ text }) => used + text.length <= width);
  const lines = texts.flatMap((span) => paragraph(span, width, ' '.repeat(fits ? used : HANGING_INDENT)));
  return fits ? [[...head, ...(lines[0]?.slice(1) ?? [])], ...lines.slice(1)] : [head, ...lines];
}

/**
 * Aligned columns, of which the last one wraps; where too little room is left for it, it goes below its row. With an
 * infinite width each row is one line, for `grep`.
 */
export function table(rows: readonly (readonly Cell[])[], width: number): Line[] {
  const cells = rows.map((row) => row.map(spansOf));
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]?.[0]?.text.length ?? 0), 0) + GAP);
  return cells.flatMap((row) => tableRow(row, widths, width));
}

export function headings(...names: readonly string[]): Span[] {
  return names.map((text) => ({ text, tone: 'bold' }));
}

/** The blocks that are not empty, with a blank line between them. */
export function sections(...blocks: readonly (readonly Line[])[]): Line[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? [[], ...block] : block));
}
