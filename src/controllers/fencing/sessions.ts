import type { IdentityAnswer } from '../../api/fence-results.js';
import type { DeviceTraits } from '../../api/fencing-spec.js';
import { bootIdOf } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import type { Effect, PathStatus, SwitchReport } from '../../decisions/fencing/effects.js';
import { type FenceEvent, warning } from '../../decisions/fencing/events.js';
import type { DeviceProblem, Facts, SessionDevice } from '../../decisions/fencing/facts.js';
import type { Machines } from '../../decisions/fencing/machines.js';
import { switchedAt } from '../../decisions/fencing/state.js';
import { powerOnCallLimit } from '../../decisions/fencing/timeouts.js';
import type { Device } from '../../fence/device.js';
import type { DeviceSession, SessionRequest } from '../../fence/driver.js';
import { describeObstacle, DeviceResolver, isObstacle } from '../device-resolver.js';
import { optionsDigest } from '../machine-records.js';
import { inquire, type Inquiry } from './inquiry.js';
import type { Tracked } from './remediation-index.js';
import type { Services } from './services.js';

export function resolverFor(services: Services, { spec, metadata }: Remediation): DeviceResolver {
  const { api, settings, secretReads, namespace: ownNamespace } = services;
  return new DeviceResolver({ api, settings, secretReads, spec, namespace: metadata.namespace ?? '', ownNamespace });
}

/** Without the options, which hold secrets. */
export function traitsOf(device: Device): DeviceTraits {
  const { path, agent, action, method, command, canSwitchOn, offMayBeSuspended, hasSeveralPlugs } = device;
  return { path, agent, action, method, command, canSwitchOn, offMayBeSuspended, hasSeveralPlugs };
}

const isDevice = (found: Device | DeviceProblem): found is Device => !('problem' in found);

/** The device as it was switched off, if its Secrets have since lost its login or moved it to another machine. */
function asSwitched(former: Device | undefined, found: Device): Device {
  if (!former) return found;
  const hasLostLogin = former.secrets.length > 0 && found.secrets.length === 0;
  return former.address !== found.address || hasLostLogin ? former : found;
}

/** Once a system of a chassis was sent an `off`, only the same UUID finds it again. */
function withIdentity<Found extends Device | DeviceProblem>(
  found: Found,
  { state, node }: Facts,
  machines: Machines | undefined,
): Found {
  const systemUuid =
    switchedAt(state, found.path)?.systemUUID ?? machines?.records.get(state.nodeName ?? '')?.systemUUID;
  const identity = { name: state.nodeName ?? '', uid: state.nodeUid, bootId: node && bootIdOf(node) };
  return isDevice(found) ? { ...found, systemUuid, node: identity } : found;
}

/** A remediation's way to its devices, for one run of the reconciler. One session is open at a time. */
export class Sessions {
  readonly #services: Services;
  readonly #switched: Tracked['switchedDevices'];
  readonly #signal: AbortSignal;
  #open: { readonly session: DeviceSession; readonly devices: readonly Device[] } | undefined;
  #inquiry: Inquiry | undefined;

  constructor(services: Services, tracked: Tracked, signal: AbortSignal) {
    this.#services = services;
    this.#switched = tracked.switchedDevices;
    this.#signal = signal;
  }

  async open(
    facts: Facts,
    { purpose, paths, priority, timeoutMs, isUninterruptible }: Effect<'openSession'>,
    record: (event: FenceEvent) => void,
  ): Promise<(SessionDevice | DeviceProblem)[]> {
    this.close();
    const resolver = resolverFor(this.#services, facts.remediation);
    const [resolved, machines] = await Promise.all([
      Promise.all(paths.map((path) => this.#find(facts, resolver, path, purpose !== 'fence'))),
      purpose === 'fence' ? this.#services.machines.read() : undefined,
    ]);
    const found = resolved.map((each) => withIdentity(each, facts, machines));
    const devices = found.filter(isDevice);
    for (const device of devices) {
      if (purpose !== 'fence') this.#switched.set(device.path, device);
      else if (devices.length === found.length) await this.#restoreFormer(facts, device, record);
    }
    const signal = isUninterruptible ? this.#services.term.signal : this.#signal;
    this.#open = { session: await this.#session(devices, { priority, timeoutMs, signal }), devices };
    if (!machines || devices.length < found.length)
      return found.map((each) => (isDevice(each) ? traitsOf(each) : each));
    const inquiry = (this.#inquiry = await inquire(this.#services, { facts, machines, resolver, ...this.#open }));
    const digest = optionsDigest(machines, facts.state.nodeName ?? '', devices);
    return devices.map((device) => {
      return { ...traitsOf(device), identity: inquiry(device), optionsDigest: digest, systemUUID: device.systemUuid };
    });
  }

  close(): void {
    this.#open?.session.close();
    this.#open = this.#inquiry = undefined;
  }

  status(paths: readonly string[]): Promise<PathStatus[]> {
    return this.#forEach(paths, async (session, device) => ({
      path: device.path,
      status: await session.status(device),
    }));
  }

  /** The attempt may have ended before the devices had said whose machine they switch. So an "off" is asked about. */
  async statusWithIdentity(facts: Facts, paths: readonly string[]): Promise<PathStatus[]> {
    const services = this.#services;
    const askedAt = services.clock.monotonic();
    const statuses = await this.status(paths);
    const slownessMs = services.clock.monotonic() - askedAt;
    const isOff = ({ path }: Device): boolean =>
      statuses.some((one) => one.path === path && one.status.power === 'Off');
    const devices = this.#open?.devices.filter(isOff) ?? [];
    if (!this.#open || devices.length === 0) return statuses;
    const scope = { ...this.#open, facts, devices, slownessMs, resolver: resolverFor(services, facts.remediation) };
    const inquiry = await inquire(services, { ...scope, machines: await services.machines.read() });
    const identities = new Map(devices.map((device) => [device.path, inquiry(device)]));
    return statuses.map((one) => ({ ...one, identity: identities.get(one.path) }));
  }

  async fence({ send, confirm }: Effect<'fence'>): Promise<SwitchReport[]> {
    const results = await this.#forEach(send, async (session, device) => {
      const former = this.#switched.get(device.path);
      this.#switched.set(device.path, device);
      const isWrong = (answer: IdentityAnswer): boolean => this.#inquiry?.(device, answer).outcome === 'WrongMachine';
      const sent = await session.fence(device, isWrong);
      // The `on` that an earlier attempt owes is for the machine that it was sent to.
      if (former && !sent.ok && sent.wasWithheld) this.#switched.set(device.path, former);
      return { path: device.path, sent };
    });
    // Only when every `off` has returned, so that the feeds are seen off at the same time.
    const statuses = await this.status(
      confirm.filter((at) => !results.some(({ path, sent }) => path === at && !sent.ok)),
    );
    const identities = new Map(this.#open?.devices.map((device) => [device.path, this.#inquiry?.(device)]));
    return [...new Set([...send, ...confirm])].map((path) => ({
      path,
      sent: results.find((one) => one.path === path)?.sent,
      status: statuses.find((one) => one.path === path)?.status,
      identity: identities.get(path),
    }));
  }

  powerOn({ send }: Effect<'powerOn'>): Promise<SwitchReport[]> {
    const all = this.#open?.devices.map(({ path }) => path) ?? [];
    return this.#forEach(all, async (session, device) => {
      const sent = send.includes(device.path) ? await session.powerOn(device) : undefined;
      return { path: device.path, sent, status: sent?.ok === false ? undefined : await session.status(device) };
    });
  }

  #forEach<T>(paths: readonly string[], call: (session: DeviceSession, device: Device) => Promise<T>): Promise<T[]> {
    if (!this.#open) throw new Error('no session with the devices is open');
    const { session, devices } = this.#open;
    return Promise.all(devices.filter(({ path }) => paths.includes(path)).map((device) => call(session, device)));
  }

  async #session(devices: readonly Device[], request: Omit<SessionRequest, 'assertLeading'>): Promise<DeviceSession> {
    const { settings, term } = this.#services;
    const session = await settings.driver.open(devices, { ...request, assertLeading: () => term.assertLeading() });
    if (!session) throw new Error('the wait for a fence agent was interrupted');
    return session;
  }

  async #find(
    { state }: Facts,
    resolver: DeviceResolver,
    path: string,
    wantsSwitched: boolean,
  ): Promise<Device | DeviceProblem> {
    const former = wantsSwitched ? this.#switched.get(path) : undefined;
    const pinned = state.levels?.flatMap(({ devices }) => devices).find((device) => device.path === path);
    if (!pinned) return former ?? { path, problem: 'the device is no longer in status.fencing.levels' };
    try {
      const found = await resolver.resolve(pinned, state.nodeName ?? '', state.action);
      if (!isObstacle(found)) return asSwitched(former, found);
      return former ?? { path, problem: describeObstacle(found), wait: 'wait' in found ? found.wait : undefined };
    } catch (error) {
      if (!former) throw error;
      return former;
    }
  }

  /** A Secret was corrected between two attempts, so the machine that it named before may have gone off by mistake. */
  async #restoreFormer({ policy }: Facts, device: Device, record: (event: FenceEvent) => void): Promise<void> {
    const former = this.#switched.get(device.path);
    if (!former?.canSwitchOn || former.address === device.address) return;
    const { signal } = this.#services.term;
    const session = await this.#session([former], {
      priority: 'MachineOff',
      timeoutMs: powerOnCallLimit(policy),
      signal,
    });
    try {
      const { power } = await session.status(former);
      const isOn = power === 'On' || (power !== 'Unknown' && (await session.powerOn(former)).ok);
      const fate = isOn
        ? 'The machine that they named before is on.'
        : 'The machine that they named before may be off. Check its power.';
      record(warning('DeviceChanged', `The options of ${device.agent} now name another machine. ${fate}`));
    } finally {
      session.close();
    }
  }
}
