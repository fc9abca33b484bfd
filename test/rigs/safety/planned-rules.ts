import { nodes, type Pod, pods } from '../../../src/api/builtin.js';
import type { NodeReboot, Work } from '../../../src/api/node-reboot.js';
import type { RebootPolicy } from '../../../src/api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { MINUTE } from '../../../src/utils/duration.js';
import { keyOf } from '../../../src/utils/kube-object.js';
import { lackOfRoom, mayBeDown, mayFollow, quorumRisk } from './budget.js';
import type { Evidence, MachineTruth, Violation } from './evidence.js';
import type { Author, Revision } from './history.js';
import { podsLeft } from './maintenance-rule.js';
import { returningPodFault } from './returning-pods-rule.js';

/** A selector that cannot be read. */
export const BROKEN_SELECTOR = 'app in (batch';
/** An order that was claimed in time may begin this late, after a crash of the agent. */
const LATE_START_MS = 2 * MINUTE;

/** One write of the controller that takes a node's work a step further. */
interface Move {
  readonly name: string;
  readonly reboot: NodeReboot;
  readonly work: Work;
  readonly author: Author;
}

type Objection = Violation | false | undefined;
type Objections = (move: Move, policy: RebootPolicy) => Objection[];

const has = ({ actions }: Pick<Work, 'actions'>, type: string): boolean => actions.some((each) => each.type === type);
const boots = (work: Work): boolean => has(work, 'Reboot') || has(work, 'Fence');

const isHandedOver = ({ maintenance, step, handedBackAt }: Work): boolean =>
  maintenance === true && step === 'Ordered' && !handedBackAt;

function isRepair({ status }: NodeReboot): boolean {
  const { work, health, handledRepair } = status ?? {};
  return work ? work.repair === true : (health?.repair?.id ?? handledRepair) !== handledRepair;
}

/** Before the work begins, a maintenance shows in the plan: no other request ends with the drain. */
function isMaintenance({ status: { work, maintenance, plannedActions } = {} }: NodeReboot): boolean {
  return work ? work.maintenance === true : maintenance !== undefined && plannedActions?.at(-1)?.type === 'Drain';
}

/** A HealthPolicy's repair is a request too, and goes first. */
export function requestOf(reboot: NodeReboot): NonNullable<NodeReboot['spec']>['request'] {
  const { spec, status } = reboot;
  if (isMaintenance(reboot)) return status?.maintenance;
  if (isRepair(reboot)) return status?.health?.repair;
  return spec?.request?.id === status?.handledRequest ? undefined : spec?.request;
}

/** Nodes that follow no policy share this one for their repairs and maintenance. */
const EMPTY_POLICY = { metadata: { name: '' }, spec: {} } as RebootPolicy;

/** The controller reads afresh before an order. For the earlier steps it goes by its watches. */
const knownSince = ({ work, author }: Move): number =>
  work.step === 'Ordered' ? author.readSince : author.watchedSince;

/** Whether an alert blocks its work. A node that is out of service raises alerts itself, so they cannot block it. */
export function heedsAlerts(reboot: NodeReboot): boolean {
  const { downSince, health, work } = reboot.status ?? {};
  if (isMaintenance(reboot)) return !(downSince ?? health?.silence ?? work?.owesChecks);
  return !requestOf(reboot)?.force && !isRepair(reboot);
}

const asksPrometheus = (reboot: NodeReboot, { spec }: RebootPolicy): boolean =>
  !!spec?.blockers?.prometheus && heedsAlerts(reboot);

/** For windows that lie within one day, in UTC. */
function keepsToWindow({ reboot, work, author }: Move, { spec }: RebootPolicy, skewMs: number): boolean {
  const { windows = [], onClose } = spec?.schedule ?? {};
  if (windows.length === 0 || requestOf(reboot)?.ignoreSchedule || (work.cordonedAt && onClose === 'Finish'))
    return true;
  const today = (time = ''): number => Date.parse(`${new Date(author.sentAt).toISOString().slice(0, 10)}T${time}:00Z`);
  return windows.some(
    ({ start, end }) => today(start) <= author.sentAt + skewMs && author.readSince - skewMs < today(end),
  );
}

const outsideWindow = (move: Move, policy: RebootPolicy, skewMs: number): Objection =>
  !keepsToWindow(move, policy, skewMs) && { rule: 'S5', message: 'the window was closed' };

/** S5 and S8, and the parts of S2 and S4 that concern the node agent. Pods labelled `app=batch` are the blockers. */
export class PlannedRules {
  readonly #evidence: Evidence;
  /** By their ids. */
  readonly #orders = new Map<string, Move>();
  /** The orders and requests that have been acted on. */
  readonly #done = new Set<string>();

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
    evidence.store.listen(nodeReboots, (revision) => this.#follow(revision));
    evidence.store.listen(pods, ({ before, author }) => {
      if (author.role === 'controller' && author.verb === 'evict') this.evicting(before?.spec?.nodeName ?? '', author);
    });
  }

  evicting(name: string, { watchedSince }: Author): void {
    const { store, now } = this.#evidence;
    const wasDraining = (since: number): boolean =>
      store.statesSince(nodeReboots, name, since).some((each) => each?.status?.work?.cordonedAt) &&
      store.statesSince(nodes, name, since).some((node) => node?.spec?.unschedulable);
    if (wasDraining(now)) return;
    if (wasDraining(watchedSince)) this.#evidence.excuse('NotYetSeen');
    else this.#evidence.violate('S5', `a pod was evicted from ${name} outside a drain`);
  }

  /** The agent has run the reboot command, or restarted a unit. */
  commanding(machine: MachineTruth, orderId: string | undefined, sentAt: number): void {
    const given = this.#orders.get(orderId ?? '');
    const objections: Objection[] =
      given?.name === machine.name
        ? this.#againstCommand(given, machine, sentAt)
        : [{ rule: 'S2', message: 'without an order' }];
    const objection = objections.find(Boolean);
    if (objection) this.#evidence.violate(objection.rule, `${machine.name} acted ${objection.message}`);
    this.#done.add(`order ${orderId ?? ''}`);
    if (given?.work.requestId) this.#done.add(`request ${machine.name} ${given.work.requestId}`);
  }

  #againstCommand({ name, work, reboot, author }: Move, machine: MachineTruth, sentAt: number): Objection[] {
    const { store } = this.#evidence;
    const { id = '', expiresAt = '' } = reboot.status?.order ?? {};
    const wasClaimed = store.statesSince(nodeReboots, name, author.sentAt).some((each) => {
      return each?.status?.order?.id === id && each.status.agent?.claim?.orderId === id;
    });
    const lateMs = sentAt - Date.parse(expiresAt);
    const isTooLate = lateMs + Math.min(0, machine.skewMs) > LATE_START_MS;
    if (lateMs > 0 && !isTooLate) this.#evidence.excuse('LateStart');
    return [
      this.#done.has(`order ${id}`) && { rule: 'S4', message: 'twice on one order' },
      this.#done.has(`request ${name} ${work.requestId ?? ''}`) && { rule: 'S4', message: 'twice on one request' },
      work.bootId !== machine.bootId && { rule: 'S4', message: 'on an order for another boot' },
      !wasClaimed && { rule: 'S4', message: 'on an order that it had not claimed' },
      !work.requestId && !machine.wasDue && { rule: 'S4', message: 'though nothing was due or requested' },
      isTooLate && { rule: 'S5', message: 'on an expired order' },
    ];
  }

  #follow({ key: name, now: reboot, before, author }: Revision<NodeReboot>): void {
    const { work, order } = reboot?.status ?? {};
    if (!reboot || !work || work.step === 'Releasing') return;
    const move = { name, reboot, work, author };
    const old = before?.status;
    if (old?.work) this.#judgeStep(move, old.work);
    if (!order || order.id === old?.order?.id) return;
    this.#orders.set(order.id, move);
    this.#judge(move, 'gave an order to', (one, policy) => this.#againstOrder(one, policy));
  }

  #judgeStep(move: Move, old: Work): void {
    const { work, reboot } = move;
    // The way back from a maintenance takes nothing out of service.
    if (work.handedBackAt) return;
    if (isHandedOver(work) && !isHandedOver(old))
      this.#judge(move, 'handed over', (one, policy) => this.#againstHandOver(one, policy, old));
    if (old.step === 'Confirming' && work.step !== 'Confirming')
      this.#judge(move, 'began work on', (one, policy) => this.#againstStart(one, policy));
    if (old.step !== 'Ordered' && work.step === 'Ordered' && has(work, 'Fence'))
      this.#judge(move, 'handed to a fence', (one, policy) => this.#againstOrder(one, policy));
    // A node on which our restart has failed is out of service already, and keeps its slot for the reboot.
    if (!old.cordonedAt && work.cordonedAt && !reboot.status?.rebootInstead)
      this.#judge(move, 'cordoned', (one, policy) => [this.#noRoom(one, policy)]);
  }

  #judge(move: Move, what: string, objections: Objections): void {
    const evidence = this.#evidence;
    const { now } = evidence;
    const { name, author } = move;
    const allKnowing = { ...move, author: { ...author, sentAt: now, readSince: now, watchedSince: now } };
    const verdict = this.#verdict(move, objections);
    if (verdict) evidence.violate(verdict.rule, `${author.name} ${what} ${name}: ${verdict.message}`);
    else if (this.#verdict(allKnowing, objections)) evidence.excuse('NotYetSeen');
    else if (this.#verdict(allKnowing, (one, policy) => [outsideWindow(one, policy, 0)])) evidence.excuse('ClockSkew');
  }

  /** A move is wrong if no state of the policy that the controller may have seen allows it. */
  #verdict(move: Move, objections: Objections): Objection {
    const { policy: name, repair, maintenance } = move.work;
    const states = this.#evidence.store.statesSince(rebootPolicies, name, knownSince(move));
    const verdicts = ((repair ?? maintenance) && name === '' ? [EMPTY_POLICY] : states).map((policy) => {
      return policy
        ? objections(move, policy).find(Boolean)
        : ({ rule: 'S5', message: 'there was no policy' } as const);
    });
    return verdicts.every(Boolean) && verdicts[0];
  }

  #alwaysAgainst(move: Move, policy: RebootPolicy): Objection[] {
    const { name, reboot } = move;
    const selectors = policy.spec?.blockers?.podSelectors ?? [];
    const [blocker] =
      selectors.length > 0 && !requestOf(reboot)?.force ? this.#podsOn(name, 'batch', knownSince(move)) : [];
    return [
      selectors.includes(BROKEN_SELECTOR) && { rule: 'S8', message: 'a selector of the policy cannot be read' },
      policy.spec?.paused && { rule: 'S5', message: 'the policy was paused' },
      reboot.spec?.hold && { rule: 'S5', message: 'it was on hold' },
      outsideWindow(move, policy, this.#evidence.maxSkewMs),
      blocker && { rule: 'S5', message: `pod ${blocker.metadata.name} blocked it` },
    ];
  }

  /** Prometheus and the agent's check count only if they have been in that state since before the slot was granted. */
  #againstStart(move: Move, policy: RebootPolicy): Objection[] {
    const { name, reboot, work, author } = move;
    const { prometheus, machines, maxSkewMs } = this.#evidence;
    const isOld = (since = Infinity): boolean =>
      since < Math.min(Date.parse(work.startedAt) - maxSkewMs, author.readSince);
    const answer = asksPrometheus(reboot, policy) && isOld(prometheus?.since) && prometheus?.state;
    const grantedSince = Math.min(Date.parse(work.startedAt) - maxSkewMs, author.watchedSince);
    const isItsPolicy = mayFollow(this.#evidence, name, work.policy, grantedSince);
    const needsCheck = !requestOf(reboot) && !reboot.status?.rebootInstead;
    return [
      ...this.#alwaysAgainst(move, policy),
      !isItsPolicy && { rule: 'S5', message: `it does not follow policy ${work.policy}` },
      answer === 'down' && { rule: 'S8', message: 'Prometheus could not be asked' },
      answer === 'alerting' && { rule: 'S5', message: 'an alert was active' },
      needsCheck && isOld(machines.get(name)?.checkBrokenSince) && { rule: 'S8', message: "the agent's check failed" },
      this.#noRoom(move, policy),
    ];
  }

  #noRoom({ name, work, reboot, author }: Move, policy: RebootPolicy): Objection {
    if ((work.repair ?? work.maintenance) && mayBeDown(this.#evidence, name, author.watchedSince)) return undefined;
    if (work.maintenance && reboot.status?.health?.quarantine) return undefined;
    const message = lackOfRoom(this.#evidence, name, policy, author.watchedSince);
    return message !== undefined && { rule: 'S5', message };
  }

  /** A maintenance needs a full drain, whatever the policy says. A node that is handed over again is not drained again. */
  #againstHandOver(move: Move, policy: RebootPolicy, old: Work): Objection[] {
    const { name, work, author } = move;
    const { readSince } = author;
    const [pod] = old.handedBackAt ? [] : podsLeft(this.#evidence, name, readSince);
    const order = { node: name, startedAt: Date.parse(work.startedAt), readSince };
    const returning = old.handedBackAt ? undefined : returningPodFault(this.#evidence, order);
    return [
      ...this.#againstOrder(move, policy),
      pod !== undefined && { rule: 'S5', message: `pod ${pod} was still on it` },
      returning !== undefined && { rule: 'S5', message: returning },
    ];
  }

  #againstOrder(move: Move, policy: RebootPolicy): Objection[] {
    const { name, reboot, work, author } = move;
    const { readSince } = author;
    // Only a repair may leave out the drain, and S9 judges that.
    const mustDrain = boots(work) && (!work.repair || has(work, 'Drain'));
    const mustBeEmpty = mustDrain && policy.spec?.drain?.onTimeout !== 'Reboot' && !requestOf(reboot)?.force;
    const stayer = mustBeEmpty && ['web', 'db', 'stray'].flatMap((app) => this.#podsOn(name, app, readSince))[0];
    const returning =
      mustBeEmpty &&
      returningPodFault(this.#evidence, { node: name, startedAt: Date.parse(work.startedAt), readSince });
    const isCordoned = this.#evidence.store
      .statesSince(nodes, name, readSince)
      .some((node) => node?.spec?.unschedulable);
    const lost = quorumRisk(this.#evidence, name, author);
    return [
      ...this.#alwaysAgainst(move, policy),
      stayer && { rule: 'S5', message: `pod ${stayer.metadata.name} was still on it` },
      typeof returning === 'string' && { rule: 'S5', message: returning },
      mustDrain && !isCordoned && { rule: 'S5', message: 'it was not cordoned' },
      lost !== undefined && { rule: 'S5', message: `${lost}, of the same quorum, was unavailable` },
    ];
  }

  /** The pods that were there all the time, and not on their way out. */
  #podsOn(node: string, app: string, since: number): Pod[] {
    const { store } = this.#evidence;
    return store.all(pods).filter(({ metadata, spec }) => {
      if (spec?.nodeName !== node || metadata.labels?.app !== app || metadata.deletionTimestamp) return false;
      return store.statesSince(pods, keyOf(metadata), since).every(Boolean);
    });
  }
}
