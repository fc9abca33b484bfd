import { truncate } from '../../utils/text.js';
import { type Paint, painter } from '../output.js';
import { type Line, type Span, spanOf } from './layout.js';

interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  readonly rows?: number;
  write(text: string): unknown;
}

function withoutTrailingSpace(spans: readonly Span[]): Span[] {
  const last = spans.findLastIndex(({ text }) => text.trim() !== '');
  return spans.slice(0, last + 1).map((span, index) => (index < last ? span : { ...span, text: span.text.trimEnd() }));
}

function clip(spans: readonly Span[], width: number): Span[] {
  let room = width;
  return spans.map(({ text, tone }) => {
    const shown = room > 0 ? truncate(text, room) : '';
    room -= shown.length;
    return { text: shown, tone };
  });
}

/** Lines that scroll by and, on a terminal, a live view below them. No control character of a text gets through. */
export class Screen {
  /** False for a pipe, a file or a dumb terminal, where `show` does nothing. */
  readonly isLive: boolean;
  readonly #output: Output;
  readonly #paint: Paint;
  #view: readonly string[] = [];

  constructor(output: Output = process.stdout, env = process.env) {
    this.#output = output;
    this.isLive = output.isTTY === true && env.TERM !== 'dumb';
    this.#paint = painter(output, env);
  }

  /** Infinite where nothing needs wrapping. */
  get width(): number {
    return this.#output.isTTY ? this.#output.columns || 80 : Infinity;
  }

  print(lines: readonly Line[]): void {
    this.#draw(
      lines.map((line) => this.#render(line, Infinity)),
      this.#view,
    );
  }

  /** Replaces the live view. It is cut to the terminal, because what has scrolled away cannot be erased. */
  show(lines: readonly Line[]): void {
    if (!this.isLive) return;
    const height = Math.max(2, (this.#output.rows || 24) - 1);
    const more: Line = [{ text: `… and ${lines.length - height + 1} more lines`, tone: 'dim' }];
    const fitting = lines.length > height ? [...lines.slice(0, height - 1), more] : lines;
    const view = fitting.map((line) => this.#render(line, this.width));
    if (view.join('\n') !== this.#view.join('\n')) this.#draw([], view);
  }

  #render(line: Line, width: number): string {
    // Painting trims, so the padding is kept out of it.
    return clip(withoutTrailingSpace(line.map(spanOf)), width)
      .map(({ text, tone }) => text.replace(/[^ ](.*[^ ])?/s, (words) => this.#paint(tone, words)))
      .join('');
  }

  #draw(lines: readonly string[], view: readonly string[]): void {
    const erase = this.#view.length > 0 ? `\r\x1b[${this.#view.length}A\x1b[J` : '';
    this.#view = view;
    const join = (texts: readonly string[]): string => texts.map((text) => `${text}\n`).join('');
    // With wrapping off, a line of double-width characters still takes one row.
    this.#output.write(erase + join(lines) + (view.length > 0 ? `\x1b[?7l${join(view)}\x1b[?7h` : ''));
  }
}
