import type { RebootPolicyStatus } from '../api/reboot-policy.js';
import { SECOND } from '../utils/duration.js';
import { toTimestamp } from '../utils/timestamp.js';
import { type Forecast, forecast, type ForecastNode } from './forecast.js';
import { dueWorkOf, reboots, reportOf } from './reboot/due-work.js';
import type { NodeFacts } from './reboot/facts.js';
import type { Policy } from './reboot/policy.js';
import { type Canary, canaryOf, earlierStages } from './reboot/stages/canaries.js';
import type { EarlierStages } from './reboot/stages/earlier-stage.js';
import { stageHold } from './reboot/stages/hold.js';
import { timeOf } from './reboot/time.js';

interface StagedFleet {
  readonly nodes: readonly ForecastNode[];
  readonly policies: readonly Policy[];
  readonly statuses: ReadonlyMap<string, RebootPolicyStatus | undefined>;
}

interface StagedForecast extends Forecast {
  /** For each node that will have to wait for a soak. */
  readonly soakEnds: ReadonlyMap<string, number>;
}

const nameOf = ({ facts }: ForecastNode): string => facts.node.metadata.name;

/** A node that `maxUptime` will make due has that time ahead of it. */
function dueAt({ status }: NodeFacts, now: number): number {
  return Math.max(now, timeOf(status.dueSince ?? now));
}

/** The canary as it will be once its work has ended. */
function supposedCanary({ facts }: ForecastNode, end: number | undefined, now: number): Canary | undefined {
  const canary = canaryOf(facts, dueAt(facts, now));
  if (!canary || end === undefined) return canary;
  const { dueSince, finished = [], kernels = [] } = canary.soak;
  const { next, running } = reportOf(facts)?.kernel ?? {};
  const hasBooted = facts.status.work && facts.status.work.bootId !== facts.status.agent?.bootId;
  const kernel = hasBooted || !reboots(facts.status.work?.actions ?? facts.status.plannedActions) ? running : next;
  const soak = {
    ...{ ...canary.soak, dueSince: undefined },
    finished: dueSince === undefined ? finished : [...finished, { dueSince, at: toTimestamp(end) }],
    kernels: kernel === undefined ? kernels : [...kernels, kernel],
  };
  return { ...canary, soak };
}

function stagesAfter({ turns }: Forecast, { nodes, policies, statuses }: StagedFleet, now: number): EarlierStages {
  const ends = new Map(turns.map(({ name, end }) => [name, end]));
  const all = nodes.flatMap((node) => supposedCanary(node, node.workEnd ?? ends.get(nameOf(node)), now) ?? []);
  const groups = policies
    .filter(({ longestSoakMs }) => longestSoakMs !== undefined)
    .map((policy) => {
      const canaries = all.filter((canary) => canary.policy === policy.name);
      return { policy, status: statuses.get(policy.name), canaries };
    });
  return earlierStages(groups, now);
}

/** Plays the queue once for each stage: when the canaries will be done tells when the next nodes may begin. */
export function forecastInStages(fleet: StagedFleet, now: number): StagedForecast {
  const waiting = new Set(fleet.nodes.filter(({ wish, facts }) => wish && facts.policy?.after.length));
  const soakEnds = new Map<string, number>();
  const played = (node: ForecastNode): ForecastNode => {
    const { wish } = node;
    const notBefore = Math.max(wish?.notBefore ?? 0, soakEnds.get(nameOf(node)) ?? 0);
    return { ...node, wish: wish && !waiting.has(node) ? { ...wish, notBefore } : undefined };
  };
  for (;;) {
    const result = forecast(fleet.nodes.map(played), now);
    if (waiting.size === 0) return { ...result, soakEnds };
    const stages = stagesAfter(result, fleet, now);
    const left: Forecast['left'][number][] = [];
    const before = waiting.size;
    for (const node of waiting) {
      const { causes, until } = stageHold({ ...node.facts, stages }, dueWorkOf(node.facts), dueAt(node.facts, now));
      const cause = causes.find(({ reason }) => reason !== 'Soak');
      if (cause) left.push({ name: nameOf(node), ...cause });
      else waiting.delete(node);
      if (until !== undefined) soakEnds.set(nameOf(node), Math.ceil(until / SECOND) * SECOND);
    }
    if (waiting.size === before) return { ...result, left: [...result.left, ...left], soakEnds };
  }
}
