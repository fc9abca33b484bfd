import Papa from 'papaparse';
import { type Disruption, TIMES } from '../../insight/report/disruptions.js';
import { actionNames, askerName, askers, confirmers, deviceNames } from '../../insight/report/phrases.js';
import type { NodeStanding } from '../../insight/report/standing.js';
import { printable } from '../../utils/text.js';

type Value = string | number | boolean | undefined | readonly string[];
type Columns<T> = Readonly<Record<string, (item: T) => Value>>;

// Where the comma is the decimal mark, a spreadsheet starts a new cell at each semicolon, even within these quotes.
const FORMULA_START = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;
const UNUSUAL = /^\W|;|[^ -~]/;

function cellOf(value: Value): string {
  if (value === undefined) return '';
  const text = typeof value === 'object' ? value.join(', ') : String(value);
  return UNUSUAL.test(text) ? printable(text).replace(FORMULA_START, "$1'") : text;
}

function sheet<T>(columns: Columns<T>, items: readonly T[]): string {
  const readers = Object.values(columns);
  const rows = items.map((item) => readers.map((read) => cellOf(read(item))));
  return `${Papa.unparse([Object.keys(columns), ...rows], { newline: '\n' })}\n`;
}

function fields<Name extends string>(...names: readonly Name[]): Columns<Partial<Record<Name, Value>>> {
  return Object.fromEntries(names.map((name) => [name, (item: Partial<Record<Name, Value>>) => item[name]]));
}

const RECORD_COLUMNS: Columns<Disruption> = {
  ...fields('nodeName', 'type', 'trigger', 'outcome', 'cause'),
  askedByVerified: (record) =>
    askers(record)
      .filter(({ verified }) => verified)
      .map(askerName),
  askedByClaimed: (record) =>
    askers(record)
      .filter(({ verified }) => !verified)
      .map(askerName),
  confirmedByClaimed: (record) => confirmers(record).map(askerName),
  ...fields('overrides', 'policy', ...TIMES, 'deadline', 'missedDeadlineAt', 'kernelBefore', 'kernelAfter'),
  actions: actionNames,
  ...fields('reason', 'message'),
  failure: ({ failure }) => failure?.message,
  devices: deviceNames,
  proof: ({ fence }) => fence?.proof,
  podsMoved: ({ pods }) => pods?.total,
  pods: ({ pods }) => pods?.names,
  ...fields('requests', 'nodeUID', 'partOf', 'writtenAt'),
  record: ({ name }) => name,
};

const NODE_COLUMNS: Columns<NodeStanding> = {
  nodeName: ({ name }) => name,
  ...fields('policy', 'kernel', 'nextKernel', 'bootedAt', 'uptimeSeconds', 'uptimeIsMinimum'),
  ...fields('standing', 'deadline', 'dueSince', 'deadlineAt', 'doubt', 'need', 'waitingFor'),
};

export function recordsCsv(records: readonly Disruption[]): string {
  return sheet(RECORD_COLUMNS, records);
}

export function nodesCsv(nodes: readonly NodeStanding[]): string {
  return sheet(NODE_COLUMNS, nodes);
}
