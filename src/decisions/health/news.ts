import { findCondition } from '../../api/conditions.js';
import type { HealthPolicyStatus } from '../../api/health-policy.js';
import { HealthCondition } from '../../api/health-vocabulary.js';
import type { NodeHealth, RepairType } from '../../api/node-health.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable } from '../../utils/text.js';
import type { News } from '../news.js';

export interface HealthNews extends News {
  /** With `Repairing` and `DryRun`. */
  readonly repair?: RepairType;
}

type Maybe = HealthNews | false | undefined;

const normal = (reason: string, message: string): News => ({ type: 'Normal', reason, message });
const warning = (reason: string, message: string): News => ({ type: 'Warning', reason, message });
const present = (news: readonly Maybe[]): HealthNews[] => news.filter((each) => !!each);

/** Waits that only a person can end. */
const STUCK = ['NotCovered', 'FenceFailed', 'StillDown', 'BackOff', 'StaleCondition', 'UpdateStuck'];

function illnessNews({ illness: old }: NodeHealth, { illness, quarantine }: NodeHealth): Maybe[] {
  const isSame = old?.since === illness?.since;
  const skipped = illness?.tried === old?.tried ? undefined : illness?.skipped;
  return [
    old && !isSame && !quarantine && normal('ConditionCleared', printable(`${old.type} is no longer ${old.status}`)),
    illness && !isSame && warning('NodeIll', printable(`${illness.type} is ${illness.status}`)),
    skipped !== undefined && warning('RepairSkipped', skipped),
  ];
}

function fenceNews(before: NodeHealth, { silence, fence }: NodeHealth): Maybe[] {
  return [
    silence && !before.silence && warning('NodeSilent', 'The kubelet has stopped renewing its Lease'),
    fence?.created && !before.fence?.created && warning('FenceRequested', `Created the remediation ${keyOf(fence)}`),
    before.fence?.cycled && !fence && normal('FenceEnded', 'The node is back from its fence, or was released'),
  ];
}

export function nodeNews(before: NodeHealth = {}, after: NodeHealth = {}): HealthNews[] {
  const { repairs = [], dryRuns = [], quarantine, waitingFor } = after;
  const isStuck = waitingFor && STUCK.includes(waitingFor.reason) && waitingFor.reason !== before.waitingFor?.reason;
  return present([
    ...fenceNews(before, after),
    ...illnessNews(before, after),
    ...repairs
      .filter(({ id }) => !before.repairs?.some((old) => old.id === id))
      .map(({ type }) => ({ ...normal('Repairing', `A ${type} has begun`), repair: type })),
    ...dryRuns
      .filter(({ at }) => !before.dryRuns?.some((old) => old.at === at))
      .map(({ repair, message }) => ({ ...warning('DryRun', `${message}. A ${repair} would follow`), repair })),
    isStuck && warning(waitingFor.reason, waitingFor.message),
    quarantine && !before.quarantine && warning('Quarantined', quarantine.message),
    before.quarantine && !quarantine && normal('Released', 'The node was released from its quarantine'),
  ]);
}

export function policyNews(before: HealthPolicyStatus = {}, after: HealthPolicyStatus = {}): News[] {
  const [old, storm] = [before, after].map(({ conditions }) => findCondition(conditions, HealthCondition.Storm));
  const [wasCovered, covered] = [before, after].map(({ conditions }) =>
    findCondition(conditions, HealthCondition.Covered),
  );
  const hasBegun = storm?.reason === 'TooManyUnhealthy' && old?.status !== 'True';
  return present([
    hasBegun && warning('Storm', storm.message),
    old?.status === 'True' &&
      storm?.status === 'False' &&
      normal('StormOver', 'The storm has cooled down, and repairs resume'),
    covered?.status === 'False' && wasCovered?.status !== 'False' && warning('NotCovered', covered.message),
  ]);
}
