import Papa from 'papaparse';
import { nearest } from '../../utils/nearest.js';
import { quoted } from '../../utils/text.js';

const REQUIRED = ['node', 'address'] as const;
const COLUMNS = [...REQUIRED, 'username', 'password', 'agent', 'port'] as const;
type Column = (typeof COLUMNS)[number];

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_ROWS_ABOVE_HEADER = 50;
const MAX_ROWS = 5000;

/** No message holds a cell of a row: after a stray comma, any of them may be part of a password. */
export interface Remark {
  readonly line: number;
  readonly message: string;
}

export interface Row {
  readonly line: number;
  /** Empty where the column is missing. */
  readonly cells: Readonly<Record<Column, string>>;
}

interface Sheet {
  readonly rows: readonly Row[];
  readonly errors: readonly Remark[];
  readonly warnings: readonly Remark[];
}

interface Line {
  readonly line: number;
  readonly cells: readonly string[];
  readonly hasBadQuotes: boolean;
}

interface Header extends Line {
  readonly delimiter: string;
  readonly names: readonly string[];
}

const isColumn = (name: string): name is Column => COLUMNS.some((column) => column === name);
const namesIn = ({ cells }: Line): string[] => cells.map((cell) => cell.trim().toLowerCase());

function parse(text: string, delimiter: string, preview = 0): Line[] {
  const lines: Line[] = [];
  let [line, offset] = [1, 0];
  Papa.parse<string[]>(text, {
    ...{ delimiter, preview, newline: '\n' as const },
    step({ data: cells, errors, meta: { cursor } }) {
      if (cells.some((cell) => cell.trim() !== '')) lines.push({ line, cells, hasBadQuotes: errors.length > 0 });
      line += text.slice(offset, cursor).split('\n').length - 1;
      offset = cursor;
    },
  });
  return lines;
}

/** The line that names the most columns, with the delimiter that makes it so. A title misleads the library's guess. */
function findHeader(text: string): Header | undefined {
  const known = ({ names }: Header): number => names.filter(isColumn).length;
  return DELIMITERS.flatMap((delimiter) =>
    parse(text, delimiter, MAX_ROWS_ABOVE_HEADER).map((line) => ({ ...line, delimiter, names: namesIn(line) })),
  )
    .filter((header) => known(header) > 0)
    .sort((a, b) => known(b) - known(a))[0];
}

function headerErrors({ line, names }: Header): Remark[] {
  const missing = REQUIRED.filter((column) => !names.includes(column));
  const twice = COLUMNS.filter((column) => names.indexOf(column) !== names.lastIndexOf(column));
  return [
    ...missing.map((column) => `the column ${column} is missing`),
    ...twice.map((column) => `the column ${column} appears twice`),
  ].map((message) => ({ line, message }));
}

const isComment = ({ cells }: Line): boolean => /^\s*#/.test(cells[0] ?? '');

/** A broken formula, or a password in the first column, looks like a comment too. */
function skippedRow(one: Line): { line: number; message: string }[] {
  const isRow = isComment(one) && one.cells.slice(1).some((cell) => cell.trim() !== '');
  return isRow ? [{ line: one.line, message: 'the row is left out, because it begins with #' }] : [];
}

function headerWarnings({ line, names }: Header): Remark[] {
  return names
    .filter((name) => name !== '' && !isColumn(name))
    .map((name) => {
      const meant = nearest(name, COLUMNS);
      const hint = meant && !names.includes(meant) ? `. Did you mean ${meant}?` : '';
      return { line, message: `the column ${quoted(name)} is not used${hint}` };
    });
}

function shapeProblem({ cells, hasBadQuotes }: Line, header: Header, usualLength: number): string | undefined {
  if (hasBadQuotes) return 'a quote is not closed, or is followed by more text. Inside quotes, write a quote twice.';
  const beyond = cells.slice(header.names.findLastIndex(Boolean) + 1);
  const isTooLong = beyond.some((cell) => cell.trim() !== '') || cells.length > usualLength;
  return isTooLong
    ? `it has more cells than the header. Put quotes around a value that holds ${JSON.stringify(header.delimiter)}.`
    : undefined;
}

function rowOf({ line, cells }: Line, header: Header): Row {
  // Space may be part of a password, unless the header shows that this file pads its cells.
  const isPadded = header.cells.some((cell, index) => index > 0 && /^\s+\S/.test(cell));
  const entries = COLUMNS.map((column) => {
    const cell = cells[header.names.indexOf(column)] ?? '';
    return [column, column === 'password' && !isPadded ? cell : cell.trim()];
  });
  return { line, cells: Object.fromEntries(entries) as Row['cells'] };
}

/** The rows of a CSV file as a spreadsheet saves it. Every cell stays text, so `007` is not 7. */
export function readSheet(source: string): Sheet {
  const text = source.replace(/\r\n?/g, '\n');
  const header = findHeader(text);
  if (!header) {
    const message = `no header was found. One line must name the columns ${REQUIRED.join(' and ')}.`;
    return { rows: [], errors: [{ line: 1, message }], warnings: [] };
  }
  const errors = headerErrors(header);
  // Without both columns it may be no header at all, and its cells are then not to be shown.
  if (errors.length > 0) return { rows: [], errors, warnings: [] };
  const body = parse(text, header.delimiter).filter(
    (one) => one.line > header.line && namesIn(one).join() !== header.names.join(),
  );
  const lines = body.filter((one) => !isComment(one));
  if (lines.length === 0 || lines.length > MAX_ROWS) {
    const message = lines.length === 0 ? 'no row follows the header' : `over ${MAX_ROWS} rows follow. Split the file.`;
    return { rows: [], errors: [{ line: header.line, message }], warnings: [] };
  }
  // Some programs end every row with a delimiter.
  const usualLength = Math.max(header.cells.length, Math.min(...lines.map(({ cells }) => cells.length)));
  const rows: Row[] = [];
  for (const one of lines) {
    const message = shapeProblem(one, header, usualLength);
    if (message) errors.push({ line: one.line, message });
    else rows.push(rowOf(one, header));
  }
  return { rows, errors, warnings: [...headerWarnings(header), ...body.flatMap(skippedRow)] };
}
