import { type ConditionUpdate, withCondition } from '../../api/conditions.js';
import { describeFaults } from '../../api/fault.js';
import type { HealthPolicy, HealthPolicyStatus } from '../../api/health-policy.js';
import { HealthCondition } from '../../api/health-vocabulary.js';
import type { NodeHealth } from '../../api/node-health.js';
import { PAUSED_ANNOTATION } from '../../api/reboot-vocabulary.js';
import { compareText, shortList } from '../../utils/text.js';
import { hasCome } from '../reboot/time.js';
import type { Survey } from './facts.js';
import type { Policy } from './policy.js';
import { DRY_RUN_KEPT_MS } from './repair-count.js';
import { describeStorm } from './storm.js';

const NAMES_SHOWN = 20;
const DRY_RUNS_SHOWN = 50;

interface PolicyFacts {
  readonly object: HealthPolicy;
  readonly policy: Policy;
  readonly survey: Survey;
  /** By node, for those of its nodes that have one. */
  readonly records: ReadonlyMap<string, NodeHealth>;
  /** By node: why no template covers it. */
  readonly uncovered: ReadonlyMap<string, string>;
  readonly now: number;
}

function firstNames(names: Iterable<string>): string[] | undefined {
  const sorted = [...names].sort();
  return sorted.length > 0 ? sorted.slice(0, NAMES_SHOWN) : undefined;
}

function stormCondition({ policy, survey, now }: PolicyFacts): ConditionUpdate {
  const type = HealthCondition.Storm;
  const messages = survey.storms.flatMap((storm) => describeStorm(storm, policy, survey, now) ?? []);
  if (messages.length === 0) return { type, status: 'False', reason: 'NoStorm', message: '' };
  const reason = survey.storms.some(({ endedAt }) => endedAt === undefined) ? 'TooManyUnhealthy' : 'CoolingDown';
  return { type, status: 'True', reason, message: messages.slice(0, 3).join('. ') };
}

function coveredCondition({ uncovered }: PolicyFacts): ConditionUpdate {
  const type = HealthCondition.Covered;
  const [first] = [...uncovered.keys()].sort();
  if (first === undefined) return { type, status: 'True', reason: 'Covered', message: '' };
  const message = `Cannot fence ${shortList(uncovered.keys())}. ${uncovered.get(first) ?? ''}`;
  return { type, status: 'False', reason: 'NoTemplate', message };
}

function conditionsOf(facts: PolicyFacts): ConditionUpdate[] {
  const { Valid, Paused } = HealthCondition;
  const { faults, paused, spec } = facts.policy;
  const pausedBy = spec.paused ? 'spec.paused' : `the annotation ${PAUSED_ANNOTATION}`;
  return [
    faults.length === 0
      ? { type: Valid, status: 'True', reason: 'Valid', message: '' }
      : { type: Valid, status: 'False', reason: 'InvalidSpec', message: describeFaults(faults) },
    paused
      ? { type: Paused, status: 'True', reason: 'Paused', message: `Paused by ${pausedBy}` }
      : { type: Paused, status: 'False', reason: 'NotPaused', message: '' },
    stormCondition(facts),
    coveredCondition(facts),
  ];
}

/** The stored entries are kept too, because a node's own go with its Node. */
function dryRuns({ object, records, now }: PolicyFacts): HealthPolicyStatus['dryRuns'] {
  const ofNodes = [...records].flatMap(([node, health]) => health.dryRuns?.map((entry) => ({ node, ...entry })) ?? []);
  const all = new Map(
    [...(object.status?.dryRuns ?? []), ...ofNodes].map((entry) => [`${entry.at} ${entry.node}`, entry]),
  );
  const recent = [...all]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, entry]) => (hasCome(entry.at, now, DRY_RUN_KEPT_MS) ? [] : entry));
  return recent.length > 0 ? recent.slice(-DRY_RUNS_SHOWN) : undefined;
}

export function nextPolicyStatus(facts: PolicyFacts): HealthPolicyStatus {
  const { object, survey, records, uncovered, now } = facts;
  const { members = [], unhealthy = [], limit = 0 } = survey.scopes[0] ?? {};
  const observedGeneration = object.metadata.generation;
  return {
    observedGeneration,
    nodes: members.length,
    unhealthy: unhealthy.length,
    unhealthyNodes: firstNames(unhealthy),
    maxUnhealthy: limit,
    quarantined: [...records.values()].filter(({ quarantine }) => quarantine).length,
    uncovered: uncovered.size,
    uncoveredNodes: firstNames(uncovered.keys()),
    storms: survey.storms.length > 0 ? [...survey.storms] : undefined,
    dryRuns: dryRuns(facts),
    conditions: conditionsOf(facts).reduce(
      (conditions, update) => withCondition(conditions, { ...update, observedGeneration }, now),
      object.status?.conditions,
    ),
  };
}
