import type { IdentityAnswer } from '../../api/fence-results.js';
import { hasPurpose } from '../../api/remediation-state.js';
import type { Facts } from '../../decisions/fencing/facts.js';
import { earlierCheck, type Identity, identityOf } from '../../decisions/fencing/identity.js';
import type { Machines } from '../../decisions/fencing/machines.js';
import type { Owners } from '../../fence/address.js';
import type { Device } from '../../fence/device.js';
import type { DeviceSession } from '../../fence/driver.js';
import { childController } from '../../utils/abort.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import type { DeviceResolver } from '../device-resolver.js';
import { optionsDigest } from '../machine-records.js';
import type { Services } from './services.js';

const PATIENCE_MS = SECOND;
const NOT_YET: IdentityAnswer = { kind: 'NoAnswer', message: 'it has not answered yet' };

interface InquiryScope {
  readonly facts: Facts;
  readonly machines: Machines;
  readonly resolver: DeviceResolver;
  readonly session: DeviceSession;
  /** One whole level. */
  readonly devices: readonly Device[];
  /** How long the devices have just taken over another answer. */
  readonly slownessMs?: number;
}

/** Judges a device by the answers so far, so it may know more after the `off` than before. `news` is a later answer. */
export type Inquiry = (device: Device, news?: IdentityAnswer) => Identity;

/** Asks which machines the devices switch, and waits a second for that. The questions go on until the session ends. */
export async function inquire(services: Services, scope: InquiryScope): Promise<Inquiry> {
  const { clock, templates, surveys } = services;
  const { facts, machines, resolver, session, devices, slownessMs = 0 } = scope;
  const { nodeName = '' } = facts.state;
  const answers = new Map<Device, IdentityAnswer>();
  let owners: Owners | undefined;
  const ask = async (device: Device): Promise<void> => {
    const failed = (error: unknown): IdentityAnswer => ({ kind: 'NoAnswer', message: messageOf(error) });
    const answer = (await session.identify?.(device).catch(failed)) ?? { kind: 'Unsupported' };
    if (!answers.has(device)) answers.set(device, answer);
  };
  const asking = Promise.all(devices.map(ask));
  const surveying = surveys.of(facts.remediation, resolver, PATIENCE_MS).then((found) => (owners = found));
  const done = childController();
  await Promise.race([
    Promise.all([asking, surveying, templates.untilListed()]),
    sleep(clock, PATIENCE_MS + slownessMs, done.signal),
  ]);
  done.abort();

  const inquiry: Inquiry = (device, news) => {
    if (news) answers.set(device, news);
    const options = { nodeName, optionsDigest: optionsDigest(machines, nodeName, [device]) };
    return identityOf({
      ...{ nodeName, machines, levelDigest: optionsDigest(machines, nodeName, devices) },
      answer: answers.get(device) ?? NOT_YET,
      addresses: owners && { sameAs: owners.otherThan(nodeName, device.location.outlets) },
      earlier: earlierCheck([...templates.values()], options, clock.now()),
    });
  };
  // With `requireIdentity` the fence fails without the answer, so waiting for it costs nothing.
  const isNeeded =
    facts.remediation.spec?.requireIdentity && devices.some((device) => inquiry(device).doubt === 'NoAnswer');
  if (isNeeded) await asking;
  // A drill is in no hurry, and must not learn only after its off that the machine is another's.
  if (hasPurpose(facts.remediation, 'Drill')) await Promise.all([asking, surveying]);
  return inquiry;
}
