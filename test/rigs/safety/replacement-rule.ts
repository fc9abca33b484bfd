import { nodes, type Pod, pods, type Taint } from '../../../src/api/builtin.js';
import { SECOND } from '../../../src/utils/duration.js';
import type { Evidence } from './evidence.js';
import type { Excuse } from './excuses.js';
import { EVICTING_TAINTS } from './fencing-rules.js';
import type { Revision } from './history.js';

/** How far behind the controller manager's pod cache may be. */
const CACHE_LAG_MS = 20 * SECOND;

/** A taint's time is cut to the second, and the controller manager sees it a little late. */
const PUNCTUAL_MS = 2 * SECOND;

/** One deletion that Kubernetes' taint eviction has set out to make. It goes by the pod's name. */
export interface TaintEviction {
  /** As the controller manager's cache had it. */
  readonly pod: Pod;
  readonly taints: readonly Taint[];
  readonly beganAt: number;
}

/** How long the pod may stay under this NoExecute taint. */
export function toleratedMs({ spec }: Pod, { key }: Taint): number {
  const toleration = spec?.tolerations?.find((each) => each.key === key);
  return toleration ? (toleration.tolerationSeconds ?? Infinity) * SECOND : 0;
}

function isOurs({ store }: Evidence, { pod, beganAt }: TaintEviction, { key }: Taint): boolean {
  const has = (node: Revision['now'] & { spec?: { taints?: readonly Taint[] } }): boolean =>
    node.spec?.taints?.some((each) => each.key === key) ?? false;
  const addition = store.log(nodes).findLast(({ key: name, now, before, at }) => {
    return name === pod.spec?.nodeName && at <= beganAt && now && has(now) && !(before && has(before));
  });
  return EVICTING_TAINTS.includes(key) && addition?.author.role === 'controller';
}

/** Whether the Node's taints showed when the eviction would begin, in every state that the pod's deleter may have seen. */
function wasForetold({ store }: Evidence, { pod, beganAt }: TaintEviction, { author }: Revision): boolean {
  const states = store.log(nodes).filter(({ key, at }) => key === pod.spec?.nodeName && at <= beganAt);
  const oldest = states.findLastIndex(({ at }) => at < author.readSince);
  const [first, ...later] = states.slice(Math.max(0, oldest)).map(({ now }) => {
    return now?.spec?.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];
  });
  const isDue = (taint: Taint): boolean =>
    Math.abs(Date.parse(taint.timeAdded ?? '') + toleratedMs(pod, taint) - beganAt) <= PUNCTUAL_MS;
  const keys = (taints: readonly Taint[] = []): string => taints.map(({ key }) => key).join();
  return first?.some(isDue) === true && later.every((taints) => keys(taints) === keys(first));
}

/** The second half of S1: a fence never gets a pod deleted that runs on another node. */
export function judgeTaintEviction(evidence: Evidence, eviction: TaintEviction, victim: Pod): void {
  const { pod, taints, beganAt } = eviction;
  const removal = evidence.store.log(pods).findLast(({ metadata, now }) => !now && metadata.uid === pod.metadata.uid);
  if (!removal || victim.spec?.nodeName === pod.spec?.nodeName) return;
  const isOurDeletion = removal.author.role === 'controller';
  const isOurTaint = taints.some((taint) => isOurs(evidence, eviction, taint));
  if (!isOurDeletion && !isOurTaint) return;
  const excuses: (Excuse | false)[] = [
    !isOurDeletion && 'DeletedByOthers',
    beganAt - removal.author.sentAt >= CACHE_LAG_MS - 2 * evidence.maxSkewMs && 'SlowControllerManager',
    !isOurTaint && !wasForetold(evidence, eviction, removal) && 'UnforeseenEviction',
  ];
  const excuse = excuses.find(Boolean);
  const cause = isOurTaint ? 'our taint on' : 'our deletion of its forerunner from';
  if (excuse) evidence.excuse(excuse);
  else
    evidence.violate('S1', `the new pod ${victim.metadata.name} was evicted for ${cause} ${pod.spec?.nodeName ?? ''}`);
}
