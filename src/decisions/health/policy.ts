import type { Fault } from '../../api/fault.js';
import { type HealthPolicy, type HealthPolicySpec, healthPolicySpec } from '../../api/health-policy.js';
import { isPaused } from '../../api/policy-state.js';
import { isUnitName } from '../../api/unit-name.js';
import { parseDuration, SECOND } from '../../utils/duration.js';
import { fromLabelSelector, labelKeyProblem, type Selector } from '../selector.js';
import { parseSoundFields } from '../sound-fields.js';

const SHORTEST_SILENCE_MS = 15 * SECOND;

/** Of the conditions that Kubernetes itself sets. */
const HEALTHY_STATUS = new Map([
  ['Ready', 'True'],
  ...['DiskPressure', 'MemoryPressure', 'PIDPressure', 'NetworkUnavailable'].map((type) => [type, 'False'] as const),
]);

export type ConditionRule = NonNullable<HealthPolicySpec['conditions']>[number];

/** A HealthPolicy, ready for use. With faults it repairs nothing. */
export interface Policy {
  readonly name: string;
  readonly generation?: number;
  readonly spec: HealthPolicySpec;
  readonly faults: readonly Fault[];
  /** Unset if it cannot be read. */
  readonly nodeSelector?: Selector;
  readonly paused: boolean;
}

/** A duration that cannot be read is a fault of its policy, and never passes. */
export function msOf(duration: string): number {
  return parseDuration(duration) ?? Infinity;
}

function faultIf(isWrong: boolean, path: string, message: string): Fault[] {
  return isWrong ? [{ path: `spec.${path}`, message }] : [];
}

function durationFaults(path: string, duration: string, leastMs = 0): Fault[] {
  return [
    ...faultIf(msOf(duration) === Infinity, path, 'is longer than a duration can be'),
    ...faultIf(msOf(duration) < leastMs, path, `must be at least ${leastMs / SECOND}s`),
  ];
}

function repairFaults({ type, unit, timeout }: ConditionRule['repairs'][number], path: string): Fault[] {
  return [
    ...faultIf(type === 'Restart' && !unit, `${path}.unit`, 'is required for a Restart'),
    ...faultIf(type === 'Restart' && !!unit && !isUnitName(unit), `${path}.unit`, 'is not the name of a systemd unit'),
    ...faultIf(type !== 'Restart' && unit !== undefined, `${path}.unit`, `has no meaning for a ${type}. Remove it`),
    ...durationFaults(`${path}.timeout`, timeout, SECOND),
  ];
}

function conditionFaults({ conditions = [], maxRepairs }: HealthPolicySpec): Fault[] {
  return conditions.flatMap((rule, index) => {
    const path = `conditions[${index}]`;
    const first = conditions.findIndex(({ type, status }) => type === rule.type && status === rule.status);
    const ready = rule.type === 'Ready' ? rule.status : undefined;
    return [
      ...faultIf(first < index, path, `repeats conditions[${first}]. Keep one`),
      ...faultIf(
        ready === 'Unknown',
        `${path}.status`,
        'Ready=Unknown means that the node is silent. Use spec.silence',
      ),
      ...faultIf(
        HEALTHY_STATUS.get(rule.type) === rule.status,
        `${path}.status`,
        `${rule.type}=${rule.status} is what every healthy node reports. Use "${ready ? 'False' : 'True'}"`,
      ),
      ...faultIf(
        rule.repairs.length > maxRepairs.count,
        `${path}.repairs`,
        `has ${rule.repairs.length} entries, but maxRepairs.count allows only ${maxRepairs.count}`,
      ),
      ...durationFaults(`${path}.for`, rule.for),
      ...durationFaults(`${path}.staleAfter`, rule.staleAfter),
      ...rule.repairs.flatMap((repair, rung) => repairFaults(repair, `${path}.repairs[${rung}]`)),
    ];
  });
}

export function usesFences({ silence, conditions = [] }: HealthPolicySpec): boolean {
  return silence !== undefined || conditions.some(({ repairs }) => repairs.some(({ type }) => type === 'Fence'));
}

function fieldFaults(spec: HealthPolicySpec): Fault[] {
  const keyProblem = spec.topologyKey ? labelKeyProblem(spec.topologyKey) : undefined;
  return [
    ...(spec.silence ? durationFaults('silence.after', spec.silence.after, SHORTEST_SILENCE_MS) : []),
    ...conditionFaults(spec),
    ...faultIf(
      usesFences(spec) && !spec.fenceTemplates?.length,
      'fenceTemplates',
      'is required, because this policy fences. Name a FenceAgentsRemediationTemplate',
    ),
    ...faultIf(keyProblem !== undefined, 'topologyKey', keyProblem ?? ''),
    ...durationFaults('coolDown', spec.coolDown),
    ...durationFaults('maxRepairs.period', spec.maxRepairs.period, 60 * SECOND),
  ];
}

export function compileHealthPolicy(object: {
  readonly metadata: Pick<HealthPolicy['metadata'], 'name' | 'annotations' | 'generation'>;
  readonly spec?: HealthPolicy['spec'];
}): Policy {
  const { spec, faults } = parseSoundFields(healthPolicySpec, object.spec ?? {});
  const { selector, problem } = fromLabelSelector(spec.nodeSelector);
  if (problem !== undefined) faults.push({ path: 'spec.nodeSelector', message: problem });
  const isReadable = !faults.some(({ path }) => path.startsWith('spec.nodeSelector'));
  return {
    name: object.metadata.name,
    generation: object.metadata.generation,
    spec,
    faults: [...faults, ...fieldFaults(spec)],
    nodeSelector: isReadable ? selector : undefined,
    paused: isPaused(object),
  };
}

/** `maxUnhealthy` as a number, for this many nodes. */
export function unhealthyLimit({ spec: { maxUnhealthy } }: Policy, nodes: number, round = Math.ceil): number {
  return typeof maxUnhealthy === 'number' ? maxUnhealthy : round((nodes * parseInt(maxUnhealthy, 10)) / 100);
}
