import { secrets } from '../../api/builtin.js';
import type { PrometheusBlocker } from '../../api/prometheus-blocker.js';
import { type Alert, blockingAlerts, prometheusFaults } from '../../decisions/alerts.js';
import type { KubeApi } from '../../kube/api.js';
import { childController } from '../../utils/abort.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { printable, quoted, shortList, truncate } from '../../utils/text.js';
import { instantQuery, type Series } from './prometheus-query.js';
import { type PrometheusServer, serverFromSecret } from './prometheus-server.js';

/** Each method gives sorted messages, none if all is well, and never rejects: what goes wrong is a message too. */
export interface Prometheus {
  /** Active alerts that pass the filter, and the spec's queries that have a result. */
  blockers(spec: PrometheusBlocker, signal: AbortSignal): Promise<string[]>;
  /** Those of `queries` that have no result. */
  unmet(spec: PrometheusBlocker, queries: readonly string[], signal: AbortSignal): Promise<string[]>;
}

interface PrometheusPorts {
  readonly api: Pick<KubeApi, 'get'>;
  readonly clock: Clock;
  /** Where the Secrets are. */
  readonly namespace: string;
}

interface Check {
  /** The first of these that has a result is judged. */
  readonly queries: readonly string[];
  /** What the query is called in messages. */
  readonly subject: string;
  readonly judge: (series: Series) => string | undefined;
}

/** For the Secret and all queries together. */
export const PROMETHEUS_TIMEOUT = 15 * SECOND;
const MAX_MESSAGES = 8;

/**
 * A server that has lost its stores has no alerts either, so an all-clear needs a sign of data in the same answer.
 * The last query is costly, and only reached on a server that scrapes nothing.
 */
const ALERT_QUERIES = ['ALERTS', 'ALERTS or count(up)', 'ALERTS or count({__name__=~".+"})'];
const NO_DATA = 'Prometheus has no data at all, so its alerts are unknown; check its stores, the URL and the tenant';

function activeAlerts(series: Series): Alert[] {
  return series.flatMap(({ metric: { alertname, alertstate }, value }) =>
    alertname && Number(value?.[1]) !== 0 ? { name: alertname, firing: alertstate === 'firing' } : [],
  );
}

function alertCheck(spec: PrometheusBlocker): Check {
  const judge = (series: Series): string | undefined => {
    if (series.length === 0) return NO_DATA;
    const names = blockingAlerts(spec, activeAlerts(series)).map((name) => truncate(printable(name), 80));
    if (names.length === 0) return undefined;
    return names.length === 1 ? `alert ${shortList(names)} is active` : `alerts ${shortList(names, 5)} are active`;
  };
  return { queries: ALERT_QUERIES, subject: 'its alerts', judge };
}

function queryCheck(query: string, wanted: 'a result' | 'no result'): Check {
  const subject = `query ${quoted(query, 120)}`;
  const judge = (series: Series): string | undefined => {
    const found = series.length > 0 ? 'a result' : 'no result';
    return found === wanted ? undefined : `${subject} has ${found}`;
  };
  return { queries: [query], subject, judge };
}

async function locate(
  { api, namespace }: PrometheusPorts,
  spec: PrometheusBlocker,
  signal: AbortSignal,
): Promise<PrometheusServer> {
  const [fault] = prometheusFaults(spec);
  if (fault) throw new Error(`${fault.path} ${fault.message}`);
  if (!spec.secretName) return { url: new URL(spec.url ?? ''), secrets: [] };
  try {
    const secret = await api.get(secrets, { namespace, name: spec.secretName }, { signal });
    if (!secret) throw new Error('it does not exist');
    return serverFromSecret(secret);
  } catch (cause) {
    throw new Error(`Secret ${namespace}/${spec.secretName}: ${messageOf(cause)}`, { cause });
  }
}

async function firstResult(server: PrometheusServer, queries: readonly string[], signal: AbortSignal): Promise<Series> {
  for (const query of queries) {
    const series = await instantQuery(server, query, signal);
    if (series.length > 0) return series;
  }
  return [];
}

async function runChecks(server: PrometheusServer, checks: readonly Check[], signal: AbortSignal): Promise<string[]> {
  const outcomes = await Promise.all(
    checks.map(async ({ queries, subject, judge }) => {
      try {
        return { message: judge(await firstResult(server, queries, signal)) };
      } catch (error) {
        return { cause: messageOf(error), message: `cannot ask Prometheus for ${subject}: ${messageOf(error)}` };
      }
    }),
  );
  const cause = outcomes[0]?.cause;
  // A server that is down fails every query alike, and that is one fact.
  if (cause && outcomes.length > 1 && outcomes.every((outcome) => outcome.cause === cause)) throw new Error(cause);
  const messages = [...new Set(outcomes.flatMap(({ message }) => message ?? []))].sort();
  if (messages.length <= MAX_MESSAGES) return messages;
  return [...messages.slice(0, MAX_MESSAGES - 1), `${messages.length - MAX_MESSAGES + 1} more queries are in the way`];
}

export function createPrometheus(ports: PrometheusPorts): Prometheus {
  async function ask(spec: PrometheusBlocker, checks: readonly Check[], signal: AbortSignal): Promise<string[]> {
    if (checks.length === 0) return [];
    const call = childController(signal);
    const cancelTimer = ports.clock.after(PROMETHEUS_TIMEOUT, () => call.abort(new Error('no answer came in time')));
    try {
      return await runChecks(await locate(ports, spec, call.signal), checks, call.signal);
    } catch (error) {
      return [`cannot ask Prometheus: ${truncate(printable(messageOf(error)), 400)}`];
    } finally {
      cancelTimer();
      call.abort();
    }
  }
  return {
    blockers: (spec, signal) =>
      ask(spec, [alertCheck(spec), ...(spec.queries ?? []).map((query) => queryCheck(query, 'no result'))], signal),
    unmet: (spec, queries, signal) =>
      ask(
        spec,
        queries.map((query) => queryCheck(query, 'a result')),
        signal,
      ),
  };
}
