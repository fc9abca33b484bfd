import { nodes } from '../../../../src/api/builtin.js';
import { FencingAnnotation, remediations } from '../../../../src/api/fencing-vocabulary.js';
import { EXCLUDE_FROM_REMEDIATION_LABEL } from '../../../../src/api/health-vocabulary.js';
import type { Repair } from '../../../../src/api/node-health.js';
import type { NodeReboot } from '../../../../src/api/node-reboot.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { targetNodeName } from '../../../../src/api/remediation-state.js';
import { leases } from '../../../../src/kube/lease.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import type { Author } from '../../safety/history.js';
import { isOurLease, leaseEnd, nodeLease } from '../../safety/node-lease.js';
import { hasCondition } from '../../safety/node-state.js';
import type { Stage } from '../stage.js';
import type { Machine } from '../world/machine.js';
import type { World } from '../world/world.js';
import { stormAround, watchStorms } from './storm-rule.js';
import { freshForMs, isOurs, ms, policiesOf, type StoredPolicy } from './truth.js';

/** A fence after less silence needs a second witness, so the fault must have been there within `WITNESS_LASTS_MS`. */
const UNWITNESSED_MS = 50 * SECOND;
const WITNESS_LASTS_MS = 12 * SECOND;
/** Nobody can tell an outage of the API server that is shorter than this from a pause between two writes. */
const UNSEEN_OUTAGE_MS = 3 * SECOND;
/** The controller surveys all nodes once a second, so its count of the unhealthy ones can be this old. */
const SURVEY_MS = 2 * SECOND;

/** The controller has asked for a repair, or made a remediation. */
interface Start {
  readonly world: World;
  readonly machine: Machine;
  readonly author: Pick<Author, 'sentAt' | 'readSince' | 'watchedSince'>;
  /** Unset for a fence that answers silence. */
  readonly repair: Repair | undefined;
  readonly coolsDownAt: (policy: StoredPolicy, node: string) => number;
}

type Objection = string | false | undefined;

function hasOtherRemediation({ store }: World, name: string, since: number): boolean {
  return store
    .all(remediations)
    .filter((each) => !isOurs(each) && targetNodeName(each) === name)
    .some(({ metadata }) =>
      store
        .statesSince(remediations, keyOf(metadata), since)
        .every((each) => each && each.status?.fencing?.phase !== 'Finished' && !each.metadata.deletionTimestamp),
    );
}

function isInPlannedWork(reboot: NodeReboot | undefined): boolean {
  const { work, failure } = reboot?.status ?? {};
  return work !== undefined && !work.repair && !work.undoing && !failure;
}

function exemptions({ world, machine: { name }, author }: Start, { spec }: StoredPolicy): Objection[] {
  const { store, maxSkewMs } = world;
  const { readSince, watchedSince, sentAt } = author;
  const reboots = store.statesSince(nodeReboots, name, readSince);
  const isLeased = store
    .statesSince(leases, keyOf(nodeLease(name)), watchedSince)
    .every((lease) => !isOurLease(lease) && leaseEnd(lease) > sentAt + maxSkewMs);
  const isExcluded = store
    .statesSince(nodes, name, watchedSince)
    .every((node) => node?.metadata.labels?.[EXCLUDE_FROM_REMEDIATION_LABEL]);
  return [
    spec.paused && 'the policy was paused',
    spec.dryRun && 'it was a dry run',
    reboots.every((each) => each?.spec?.hold) && 'it was on hold',
    reboots.every(isInPlannedWork) && 'it was in planned work',
    isExcluded && 'it was excluded',
    isLeased && 'somebody else held its Lease',
    hasOtherRemediation(world, name, watchedSince) && "it was under somebody else's remediation",
  ];
}

function againstSilence(start: Start, policy: StoredPolicy): Objection[] {
  const { world, machine, author } = start;
  const { sentAt, readSince, watchedSince } = author;
  const { silence } = policy.spec;
  const last = machine.kubelet.lastRenewalBefore(readSince);
  const outages = world.apiOutages.lengthsWithin(last, sentAt);
  const quietMs = outages.reduce((left, length) => left - Math.max(0, length - UNSEEN_OUTAGE_MS), sentAt - last);
  const faultSince = quietMs < UNWITNESSED_MS ? Math.max(last, readSince - WITNESS_LASTS_MS) : last;
  // This node was lost by the time that its next renewal was due. Those that were lost by then count toward a storm.
  const lostSince = Math.min(last + machine.kubelet.intervalMs, watchedSince - SURVEY_MS);
  const isLost = (node: string): boolean =>
    node === machine.name || world.machines.get(node)?.wasAwayThroughout(lostSince, sentAt) === true;
  const storm = stormAround(world, policy, machine.name, { since: watchedSince - SURVEY_MS, isLost });
  return [
    !silence && 'its policy does not act on silence',
    silence && quietMs < ms(silence.after) && `it had been silent for only ${quietMs} ms`,
    !machine.wasAway(faultSince, sentAt) && 'nothing was wrong with it',
    storm && `${storm.join(', ')} were all lost`,
  ];
}

function againstRepair({ world, machine: { name }, author }: Start, policy: StoredPolicy, repair: Repair): Objection[] {
  const { store, maxSkewMs } = world;
  const { sentAt, watchedSince } = author;
  const rule = policy.spec.conditions?.find(({ type, status }) => repair.reason === `${type}=${status}`);
  if (!rule) return [`its policy has no rule for ${repair.reason}`];
  const states = store.statesSince(nodes, name, watchedSince);
  const first = store.log(nodes).find(({ key, now }) => key === name && hasCondition(now, rule.type, rule.status));
  const types = repair.actions.map(({ type }) => type);
  const needsDrain = !types.includes('Restart') && !states.some((node) => hasCondition(node, 'Ready', 'Unknown'));
  const storm = stormAround(world, policy, name, { since: watchedSince - SURVEY_MS });
  return [
    !states.some((node) => freshForMs(node, rule, sentAt) >= -maxSkewMs) && `nobody was reporting ${repair.reason}`,
    sentAt - (first?.at ?? sentAt) < ms(rule.for) - 2 * maxSkewMs && `${repair.reason} was too new`,
    !rule.repairs.some(({ type }) => type === types.at(-1)) && 'its policy has no such repair',
    repair.ignoreSchedule && !rule.ignoreSchedule && 'it was to keep to the schedule',
    needsDrain && !types.includes('Drain') && 'it was to be drained first',
    storm && `${storm.join(', ')} were all unhealthy`,
  ];
}

/** A start is wrong if no state of a policy that the controller may have seen allows it. */
function verdict(start: Start): Objection {
  const { world, machine, author, repair, coolsDownAt } = start;
  const verdicts = policiesOf(world, machine.name, author.watchedSince).map((policy) =>
    [
      ...exemptions(start, policy),
      ...(repair ? againstRepair(start, policy, repair) : againstSilence(start, policy)),
      author.sentAt < coolsDownAt(policy, machine.name) - 2 * world.maxSkewMs && 'a storm had not cooled down',
    ].find(Boolean),
  );
  return verdicts.every(Boolean) && (verdicts[0] ?? 'it had no HealthPolicy');
}

/** S9: what must be true when a repair begins. */
export function watchStarts(stage: Stage): void {
  const { world } = stage;
  const { store } = world;
  const coolsDownAt = watchStorms(stage);
  const judge = (what: string, name: string, author: Author, repair: Repair | undefined): void => {
    const machine = world.machines.get(name);
    if (!machine) return;
    const start = { world, machine, author, repair, coolsDownAt };
    const objection = verdict(start);
    const allKnowing = { sentAt: world.now, readSince: world.now, watchedSince: world.now };
    if (objection) world.violate('S9', `${author.name} ${what} ${name}: ${objection}`);
    else if (verdict({ ...start, author: allKnowing })) world.excuse('NotYetSeen');
  };
  store.listen(nodeReboots, ({ key, now, before, author }) => {
    const { repair, quarantine } = now?.status?.health ?? {};
    const old = before?.status?.health ?? {};
    if (quarantine && !old.quarantine) world.count('quarantines');
    if (!repair || repair.id === old.repair?.id) return;
    world.count(`repairs asked for: ${repair.actions.at(-1)?.type ?? ''}`);
    judge('asked for a repair of', key, author, repair);
  });
  store.listen(remediations, ({ now, before, author }) => {
    if (!now || before || !isOurs(now)) return;
    const name = now.metadata.annotations?.[FencingAnnotation.nodeName] ?? '';
    const { repair, fence } =
      store
        .statesSince(nodeReboots, name, author.readSince)
        .map((each) => each?.status?.health)
        .find((health) => health?.fence?.name === now.metadata.name) ?? {};
    const isRepair = repair !== undefined && repair.id === fence?.id;
    world.count(`fences of a HealthPolicy: for ${isRepair ? 'a condition' : 'silence'}`);
    judge('fenced', name, author, isRepair ? repair : undefined);
  });
}
