import type { IDENTITIES } from '../../api/device-results.js';
import type { IdentityAnswer } from '../../api/fence-results.js';
import { MACHINES_NAME } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import type { DeviceReport } from '../../api/remediation-status.js';
import { plainUuid, spellingsOf } from '../../api/system-uuid.js';
import { DAY } from '../../utils/duration.js';
import { shortList } from '../../utils/text.js';
import { devicesOf } from '../device-checks/reports.js';
import type { Machines } from './machines.js';
import { type Failure, timeOf } from './state.js';

/** A check's answer verifies a device for this long. An answer that shows a wrong machine counts until the next check. */
const RECENT_MS = DAY;

/** What a device check found out about a device's options. */
type Findings = Pick<DeviceReport, 'systemUUID' | 'severalSystems' | 'sameAddressAs'>;

interface EarlierCheck extends Findings {
  readonly isRecent: boolean;
}

/** All that says which machine a device switches. */
export interface Evidence {
  readonly nodeName: string;
  readonly machines: Machines;
  /** Stands for the options of the device's whole level: if the node survives their `off`, any of them may be wrong. */
  readonly levelDigest: string;
  readonly answer: IdentityAnswer;
  /** Unset if there was no time to resolve the other nodes' options. */
  readonly addresses?: { readonly sameAs: string | undefined };
  readonly earlier?: EarlierCheck;
}

export interface Identity {
  readonly outcome: (typeof IDENTITIES)[number];
  /** Why it is not verified. */
  readonly message?: string;
  /** With `Unverified`. `SeveralSystems` is refused even without `requireIdentity`. `NoAnswer` is worth another try. */
  readonly doubt?: 'SeveralSystems' | 'NoAnswer';
  /** What the outcome rests on. */
  readonly findings: Findings;
}

type Verdict = Omit<Identity, 'findings'>;

const SEVERAL_SYSTEMS =
  "The BMC has several systems, and fence_redfish would switch the last of them. Name the node's own with --systems-uri.";
const OUTLIVED =
  'An earlier fence with these options switched off another machine, or left this node running. Correct the address ' +
  `or the plug. If they are right, delete that fence's remediation, and then remove the node's key from the ConfigMap ${MACHINES_NAME}.`;

const wrong = (message: string): Verdict => ({ outcome: 'WrongMachine', message });
const unverified = (message: string, doubt?: Identity['doubt']): Verdict => ({ outcome: 'Unverified', message, doubt });

/** The newest check, by any template, of the node's device with these options. */
export function earlierCheck(
  templates: readonly RemediationTemplate[],
  { nodeName, optionsDigest }: { readonly nodeName: string; readonly optionsDigest: string },
  now: number,
): EarlierCheck | undefined {
  const checks = templates.flatMap(({ status }) => {
    const { nodes = {}, finishedAt } = status?.deviceCheck ?? {};
    const report = Object.hasOwn(nodes, nodeName) ? nodes[nodeName] : undefined;
    const same = (report ? devicesOf(report) : []).filter(([, one]) => one.optionsDigest === optionsDigest);
    return same.map(([, one]) => ({ ...one, at: timeOf(finishedAt) }));
  });
  const [newest] = checks.sort((a, b) => b.at - a.at);
  if (!newest) return undefined;
  const { systemUUID, severalSystems, sameAddressAs, at } = newest;
  return { systemUUID, severalSystems, sameAddressAs, isRecent: now - at < RECENT_MS };
}

function ownersOf({ owners }: Machines, uuid: string | undefined): string[] {
  return spellingsOf(uuid).flatMap((spelling) => owners.get(spelling) ?? []);
}

function findingsOf({ nodeName, machines, answer, addresses, earlier }: Evidence): Findings {
  const sameAddressAs = addresses ? addresses.sameAs : earlier?.sameAddressAs;
  if (answer.kind === 'Machine') return { sameAddressAs, systemUUID: plainUuid(answer.uuid) };
  if (answer.kind === 'SeveralSystems') return { sameAddressAs, severalSystems: true };
  const isStale = !earlier?.isRecent && ownersOf(machines, earlier?.systemUUID).includes(nodeName);
  return {
    sameAddressAs,
    severalSystems: earlier?.severalSystems,
    systemUUID: isStale ? undefined : earlier?.systemUUID,
  };
}

function whyUnverified({ answer }: Evidence, uuid: string | undefined, owners: readonly string[]): Verdict {
  if (answer.kind === 'NoAnswer')
    return unverified(`The device did not report the machine's UUID:  ${answer.message}`, 'NoAnswer');
  if (answer.kind === 'Unsupported') return unverified("This kind of device cannot report the machine's UUID.");
  if (owners.length > 0)
    return unverified(`The machine's UUID proves nothing, because it is shared by nodes ${shortList(owners)}.`);
  return unverified(
    uuid ? `The device reports the UUID ${uuid}, but no Node has that systemUUID.` : 'The machine has no UUID.',
  );
}

function verdictOf(evidence: Evidence, { systemUUID, severalSystems, sameAddressAs }: Findings): Verdict {
  const { nodeName, machines, levelDigest, answer } = evidence;
  if (answer.kind === 'OwnAgent') return { outcome: 'Verified' };
  if (sameAddressAs !== undefined) {
    return wrong(`Node ${sameAddressAs} has the same address. Give each node its own address or plug.`);
  }
  const owners = ownersOf(machines, systemUUID);
  // A UUID that several Nodes have proves nothing.
  const owner = owners.length === 1 ? owners[0] : undefined;
  if (owner !== undefined && owner !== nodeName) {
    return wrong(
      `The device reports the UUID of the machine of node ${owner}, not of ${nodeName}. Correct the address.`,
    );
  }
  const { outlived = [], drilled = [] } = machines.records.get(nodeName) ?? {};
  if (outlived.includes(levelDigest)) return wrong(OUTLIVED);
  if (severalSystems) return unverified(SEVERAL_SYSTEMS, 'SeveralSystems');
  // A drill counts only after the checks above, because the cables may have been changed since.
  const isVerified = owner !== undefined || drilled.includes(levelDigest);
  return isVerified ? { outcome: 'Verified' } : whyUnverified(evidence, systemUUID, owners);
}

/** Whether the device switches the node's machine. What was found just now wins over an earlier check. */
export function identityOf(evidence: Evidence): Identity {
  const findings = findingsOf(evidence);
  return { ...verdictOf(evidence, findings), findings };
}

/** Why no `off` may go to the device. */
export function identityRefusal(identity: Identity | undefined, isRequired = false): Failure | undefined {
  const { outcome = 'Unverified', message = '', doubt } = identity ?? {};
  if (outcome === 'WrongMachine') return { reason: 'WrongMachine', message };
  if (doubt === 'SeveralSystems') return { reason: 'InvalidSpec', message };
  if (outcome === 'Verified' || !isRequired) return undefined;
  return {
    reason: 'IdentityUnverified',
    message: `requireIdentity is set, and rekindle cannot verify that the device switches this node. ${message}`,
  };
}
