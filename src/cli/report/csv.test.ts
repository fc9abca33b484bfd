import { expect, it } from '@jest/globals';
import Papa from 'papaparse';
import { dueFor, historyOf, recordOf, reportWith, standingsOf } from '../../../test/support/report-facts.js';
import { nodesCsv, recordsCsv } from './csv.js';

const rowsOf = (csv: string) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
const csvOf = (spec: object) => recordsCsv(historyOf([recordOf('r', spec)]).records);

it('keeps verified and claimed names in columns of their own', () => {
  const askedBy = [
    { name: 'all', source: 'HealthPolicy', verified: true },
    { name: 'ansible', source: 'Requester', verified: false },
    { name: 'root', source: 'CommandLine', verified: false, confirmed: true },
  ];
  expect(rowsOf(csvOf({ askedBy, pods: { total: 0, names: [] } }))).toMatchObject([
    {
      ...{ record: 'r', nodeName: 'a', finishedAt: '2026-05-31T12:05:00.000Z', backAt: '', podsMoved: '0' },
      ...{ askedByVerified: 'HealthPolicy all', askedByClaimed: 'requester "ansible"' },
      confirmedByClaimed: 'command line "root"',
    },
  ]);
});

it('has a row for each node', () => {
  expect(rowsOf(nodesCsv(standingsOf({ a: dueFor(15) }).nodes))).toMatchObject([
    { nodeName: 'a', kernel: '6.1-kubelet', standing: 'Overdue', deadlineAt: '2026-05-31T12:00:00.000Z' },
  ]);
});

it('is only its header when there is nothing', () => {
  expect(recordsCsv([])).toMatch(/^nodeName,type,[\w,]+\n$/);
});

it.each([
  { cause: 'disk "b", bay 2-3; später', want: 'disk "b", bay 2-3; später' },
  { cause: 'two\r\nlines\u001b[2J', want: 'two lines [2J' },
  { cause: '=1+1', want: "'=1+1" },
  { cause: 'a;=1+1', want: "a;'=1+1" },
])('writes $cause as $want', ({ cause, want }) => {
  expect(rowsOf(csvOf({ cause }))).toMatchObject([{ cause: want }]);
});

it.each(['=A1', '+A1', '-A1', '@A1', '＝A1', ' =A1', '\t=A1', '\ufeff=A1', 'a\n=A1', 'a;=A1', 'a;"=A1', 'a",=A1'])(
  'starts no cell with a formula for %j, whatever the delimiter',
  (text) => {
    const { history, standings } = reportWith(text);
    for (const csv of [recordsCsv(history.records), nodesCsv(standings.nodes)]) {
      const cells = [...Papa.parse(csv, { delimiter: ',' }).data.flat(), ...csv.split(/[;\t\n]/)];
      expect(csv).toContain('A1');
      expect(cells.filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
    }
  },
);
