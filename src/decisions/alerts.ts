import { RE2JS } from 're2js';
import type { Fault } from '../api/fault.js';
import type { PrometheusBlocker } from '../api/prometheus-blocker.js';
import { messageOf } from '../utils/errors.js';
import { printable, quoted, truncate } from '../utils/text.js';

export interface Alert {
  readonly name: string;
  readonly firing: boolean;
}

/** Matching takes time in proportion to this, and a short pattern such as `.{1000}` compiles to a long program. */
const MAX_PROGRAM_SIZE = 20_000;

/** Our own alerts that may need a reboot to end. If they blocked reboots, they would never end. */
const ENDED_BY_REBOOTS = [
  'RekindleRebootsOverdue',
  'RekindleDeadlineMissed',
  'RekindleNodeKeepsBackingOff',
  'RekindleNodeFailed',
  'RekindleStageBlocked',
];

function compileFilter(pattern: string): RE2JS {
  const filter = RE2JS.compile(pattern);
  if (filter.programSize() > MAX_PROGRAM_SIZE) throw new Error('it repeats too much');
  return filter;
}

function filterProblem(pattern: string): string | undefined {
  try {
    compileFilter(pattern);
    return undefined;
  } catch (error) {
    const cause = messageOf(error).replace(/^error parsing regexp: /, '');
    return `is not an RE2 regular expression: ${truncate(printable(cause), 200)}`;
  }
}

/** Undefined unless the text is an http:// or https:// URL. */
export function parseServerUrl(text: string): URL | undefined {
  return /^https?:\/\//i.test(text.trim()) && URL.canParse(text) ? new URL(text) : undefined;
}

// The URL is never quoted: a faulty one may hold a password.
function urlProblem(text: string): string | undefined {
  const url = parseServerUrl(text);
  if (!url) return 'is not a URL such as http://prometheus.monitoring:9090';
  if (url.username || url.password || url.search) {
    return 'must hold no credentials and no query string: put the URL in a Secret, and name that in secretName';
  }
  return undefined;
}

function secretNameProblem(name: string): string | undefined {
  const valid = name.split('.').every((part) => /^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(part));
  return valid ? undefined : `${quoted(name)} is not the name of a Secret`;
}

export function prometheusFaults({ url, secretName, alertFilterRegexp, queries = [] }: PrometheusBlocker): Fault[] {
  const problems: (readonly [field: string, problem: string | false | undefined])[] = [
    ['', !url && !secretName && 'needs url or secretName'],
    ['.secretName', url && secretName && 'cannot be set together with url: the Secret holds the URL'],
    ['.url', url && urlProblem(url)],
    ['.secretName', secretName && secretNameProblem(secretName)],
    ['.alertFilterRegexp', alertFilterRegexp && filterProblem(alertFilterRegexp)],
    ...queries.map((query, i) => [`.queries[${i}]`, query.trim() === '' && 'is empty'] as const),
  ];
  return problems.flatMap(([field, message]) => (message ? { path: `spec.blockers.prometheus${field}`, message } : []));
}

/** The names of the alerts that block, each once. The spec must have no faults. */
export function blockingAlerts(spec: PrometheusBlocker, alerts: readonly Alert[]): string[] {
  const active = new Set(alerts.filter(({ firing }) => firing || !spec.firingOnly).map(({ name }) => name));
  const names = [...active].filter((name) => !ENDED_BY_REBOOTS.includes(name));
  // An empty pattern would match, and so ignore, every alert. It counts as unset.
  if (!spec.alertFilterRegexp) return names;
  const filter = compileFilter(spec.alertFilterRegexp);
  return names.filter((name) => filter.matcher(name).find() === spec.filterMatchOnly);
}
