import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { prometheusBlocker } from '../api/prometheus-blocker.js';
import { blockingAlerts, prometheusFaults } from './alerts.js';

const url = 'http://prometheus:9090';

it.each([{ url }, { secretName: 'prometheus' }, { url, alertFilterRegexp: '(?i)^watch\\pL+$' }])(
  'accepts %j',
  (spec) => {
    expect(prometheusFaults(prometheusBlocker.parse(spec))).toEqual([]);
  },
);

it.each([
  { spec: {}, field: '', want: 'needs url or secretName' },
  { spec: { url, secretName: 'a' }, field: '.secretName', want: 'together with url' },
  { spec: { secretName: '../a' }, field: '.secretName', want: 'not the name of a Secret' },
  { spec: { url: 'prometheus:9090' }, field: '.url', want: 'is not a URL' },
  { spec: { url: 'https://me:hunter2@prometheus' }, field: '.url', want: 'no credentials' },
  { spec: { url: 'https://prometheus/?key=hunter2' }, field: '.url', want: 'no credentials' },
  { spec: { url, alertFilterRegexp: '^(?!Watchdog)' }, field: '.alertFilterRegexp', want: 'is not an RE2' },
  { spec: { url, alertFilterRegexp: '(a' }, field: '.alertFilterRegexp', want: 'missing closing )' },
  { spec: { url, alertFilterRegexp: '.{1000}'.repeat(30) }, field: '.alertFilterRegexp', want: 'repeats too much' },
  { spec: { url, queries: ['up', ' '] }, field: '.queries[1]', want: 'is empty' },
])('refuses $field: $want', ({ spec, field, want }) => {
  const faults = prometheusFaults(prometheusBlocker.parse(spec));
  expect(faults).toEqual([{ path: `spec.blockers.prometheus${field}`, message: expect.stringContaining(want) }]);
  expect(JSON.stringify(faults)).not.toContain('hunter2');
});

const alerts = [
  { name: 'Watchdog', firing: true },
  { name: 'DiskFull', firing: false },
  { name: 'DiskFull', firing: false },
];

it.each([
  { name: 'all block without a filter', spec: {}, want: ['Watchdog', 'DiskFull'] },
  { name: 'an empty filter ignores nothing', spec: { alertFilterRegexp: '' }, want: ['Watchdog', 'DiskFull'] },
  { name: 'match-only needs a filter', spec: { filterMatchOnly: true }, want: ['Watchdog', 'DiskFull'] },
  { name: 'the filter is unanchored', spec: { alertFilterRegexp: 'dog' }, want: ['DiskFull'] },
  { name: 'match-only inverts it', spec: { alertFilterRegexp: 'dog', filterMatchOnly: true }, want: ['Watchdog'] },
  { name: 'pending alerts can be left out', spec: { firingOnly: true }, want: ['Watchdog'] },
])('$name', ({ spec, want }) => {
  expect(blockingAlerts(prometheusBlocker.parse(spec), alerts)).toEqual(want);
});

it('finishes a match on which a backtracking engine never would', () => {
  const name = `${'a'.repeat(200)}!`;
  expect(blockingAlerts(prometheusBlocker.parse({ alertFilterRegexp: '^(a+)+$' }), [{ name, firing: true }])).toEqual([
    name,
  ]);
});

it.each([
  'RekindleRebootsOverdue',
  'RekindleDeadlineMissed',
  'RekindleNodeKeepsBackingOff',
  'RekindleNodeFailed',
  'RekindleStageBlocked',
])('our alert %s does not block the reboot that would end it', (name) => {
  expect(readFileSync('charts/rekindle/files/alerts.yaml', 'utf8')).toContain(`- alert: ${name}\n`);
  const active = [name, 'RekindleMachineLeftOff'].map((each) => ({ name: each, firing: true }));
  for (const filter of [{}, { alertFilterRegexp: '^Rekindle', filterMatchOnly: true }]) {
    expect(blockingAlerts(prometheusBlocker.parse({ url, ...filter }), active)).toEqual(['RekindleMachineLeftOff']);
  }
});
