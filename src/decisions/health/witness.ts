import { formatDuration, SECOND } from '../../utils/duration.js';
import type { ObjectRef } from '../../utils/kube-object.js';
import type { Effect, Facts, Findings, Member, Scope, Wait } from './facts.js';
import { type Heartbeat, renewalPeriod, unwitnessedAfter } from './heartbeat.js';
import { scopesAround } from './storm.js';

// A healthy node's Lease can stand still for 45 s. To act sooner, we need evidence that does not pass through the API
// server: that this node is dead, and that the others are not.

/** Long enough for TCP to send its first packet a second time. */
export const PROBE_TIMEOUT_MS = 2 * SECOND;
const PORTS_LAST_MS = 4 * SECOND;
const DEVICE_LASTS_MS = 10 * SECOND;
const SAMPLE_SIZE = 24;

/** Spread evenly over the list. */
function sample<T>(items: readonly T[], size: number): T[] {
  return items.filter(
    (_, index) => Math.ceil((index * size) / items.length) < Math.ceil(((index + 1) * size) / items.length),
  );
}

const hasOpenPort = ({ heartbeat }: Member): boolean => heartbeat?.hasOpenPort === true;

function healthyOthers({ node }: Facts, { members }: Scope): Member[] {
  return members.filter(({ name, state }) => state === 'Healthy' && name !== node.metadata.name);
}

/** Nodes that look healthy, but have not renewed since this one missed its renewal. They may have died with it. */
function inDoubt(others: readonly Member[], own: Heartbeat): Member[] {
  const sinceDeathMs = own.silentMs - renewalPeriod(own);
  return others.filter(({ heartbeat }) => heartbeat?.renewTime !== undefined && heartbeat.silentMs > sinceDeathMs);
}

/** Those that have just renewed are tried too: this Lease may have stalled long before the node died. */
function nodesToProbe(facts: Facts): string[] {
  const others = scopesAround(facts).flatMap((scope) =>
    sample(healthyOthers(facts, scope).filter(hasOpenPort), SAMPLE_SIZE),
  );
  return [...new Set([facts.node.metadata.name, ...others.map(({ name }) => name)])];
}

type Answers = NonNullable<Findings['ports']>['answered'];

/** A port that has never answered may be behind a firewall, and silence of all ports may be our own network's. */
function isPortDead({ node }: Facts, own: Heartbeat, answered: Answers): boolean {
  const { name } = node.metadata;
  const others = [...answered].filter(([other]) => other !== name);
  const answers = others.filter(([, hasAnswered]) => hasAnswered).length;
  return own.hasOpenPort && answered.get(name) === false && 2 * answers > others.length;
}

/** How many of the nodes that look healthy are dead, by the sample. One that cannot be probed counts until it renews. */
function estimateDead(others: readonly Member[], own: Heartbeat, answered: Answers): number {
  const probeable = others.filter(hasOpenPort);
  const answers = probeable.flatMap(({ name }) => answered.get(name) ?? []);
  const doubtful = inDoubt(others, own);
  const unanswered = answers.filter((answer) => !answer).length;
  if (answers.length === 0) return doubtful.length;
  const unprobed = doubtful.filter((member) => !hasOpenPort(member));
  return unprobed.length + Math.ceil((unanswered * probeable.length) / answers.length);
}

function waitForOthers(facts: Facts, own: Heartbeat, answered: Answers): Wait | undefined {
  const isDoubtful = scopesAround(facts).some(
    (scope) => scope.unhealthy.length + estimateDead(healthyOthers(facts, scope), own, answered) > scope.limit,
  );
  const message =
    'Other nodes may have fallen silent with this one, which would be a storm. Waiting for their next renewals';
  return isDoubtful ? { reason: 'OtherNodes', message } : undefined;
}

function noWitness(own: Heartbeat, why: string): Wait {
  const limit = formatDuration(unwitnessedAfter(own));
  return {
    reason: 'Witness',
    message: `${why}, so the node may still be running. It is fenced after ${limit} of silence`,
  };
}

/** Undefined if the evidence allows a fence now. */
export function awaitWitness(facts: Facts, own: Heartbeat, template: ObjectRef): Effect | Wait | undefined {
  if (own.silentMs >= unwitnessedAfter(own)) return undefined;
  const { findings, monotonic, node } = facts;
  const { ports, device } = findings.renewTime === own.renewTime ? findings : ({} as Findings);
  if (!ports || monotonic - ports.at > PORTS_LAST_MS) return { kind: 'probe', nodes: nodesToProbe(facts) };
  // The device is not asked then: an "off" could only be about another machine.
  if (ports.answered.get(node.metadata.name)) return noWitness(own, "The kubelet's port still answers");
  if (!isPortDead(facts, own, ports.answered)) {
    if (!device || monotonic - device.at > DEVICE_LASTS_MS) return { kind: 'askDevice', template };
    if (device.power !== 'Off')
      return noWitness(own, "Neither the kubelet's port nor the device shows that it is dead");
  }
  return waitForOthers(facts, own, ports.answered);
}
