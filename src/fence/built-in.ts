import { WATCHDOG_AGENT } from '../api/watchdog-vocabulary.js';
import { nearest } from '../utils/nearest.js';
import type { Device } from './device.js';
import type { DeviceSession, FenceDriver, SessionOpener, SessionRequest } from './driver.js';
import type { AgentMetadata, MetadataLookup } from './metadata.js';
import { redfishDriver } from './redfish/driver.js';
import { REDFISH_AGENT, REDFISH_METADATA } from './redfish/options.js';
import { WATCHDOG_METADATA, watchdogDriver } from './watchdog/driver.js';
import type { WatchdogPorts } from './watchdog/fence.js';

/** What the built-in drivers need from the controller. */
type DriverPorts = WatchdogPorts;

interface BuiltIn {
  readonly metadata: AgentMetadata;
  readonly create: (ports: DriverPorts) => SessionOpener;
}

/** By the name that a spec gives as its `agent`. Any other name is that of an installed agent. */
const BUILT_IN = new Map<string, BuiltIn>([
  [REDFISH_AGENT, { metadata: REDFISH_METADATA, create: ({ clock }) => redfishDriver(clock) }],
  [WATCHDOG_AGENT, { metadata: WATCHDOG_METADATA, create: watchdogDriver }],
]);

export function builtInMetadata(agent: string): AgentMetadata | undefined {
  return BUILT_IN.get(agent)?.metadata;
}

/** For a name that is no installed agent's: the fault, if it looks like a try at the name of a built-in driver. */
export function misspeltBuiltIn(agent: string): string | undefined {
  const names = [...BUILT_IN.keys()];
  const meant = nearest(agent, names);
  if (meant) return `is not one of the built-in drivers. Did you mean ${meant}?`;
  const isOurs = agent.startsWith('fence_rekindle_');
  return isOurs ? `is not one of the built-in drivers. They are ${names.join(' and ')}.` : undefined;
}

/** One session over devices of several drivers. */
async function openAll(
  groups: readonly (readonly [SessionOpener, readonly Device[]])[],
  request: SessionRequest,
): Promise<DeviceSession | undefined> {
  const sessions = new Map<string, DeviceSession>();
  const close = (): void => sessions.forEach((session) => session.close());
  for (const [driver, devices] of groups) {
    const session = await driver.open(devices, request).catch((error: unknown) => {
      close();
      throw error;
    });
    if (!session) {
      close();
      return undefined;
    }
    for (const { agent } of devices) sessions.set(agent, session);
  }
  const sessionOf = ({ agent }: Device): DeviceSession => {
    const session = sessions.get(agent);
    if (!session) throw new Error(`no device of this session has the agent ${agent}`);
    return session;
  };
  return {
    fence: (device, isWrong) => sessionOf(device).fence(device, isWrong),
    powerOn: (device) => sessionOf(device).powerOn(device),
    status: (device) => sessionOf(device).status(device),
    identify: async (device) => (await sessionOf(device).identify?.(device)) ?? { kind: 'Unsupported' },
    close,
  };
}

/** Gives each device to the built-in driver that its `agent` names, or else to `agents`. */
export function withBuiltInDrivers(agents: FenceDriver, ports: DriverPorts): FenceDriver {
  const drivers = new Map([...BUILT_IN].map(([name, { create }]) => [name, create(ports)]));
  const metadata: MetadataLookup = async (agent) => builtInMetadata(agent) ?? agents.metadata(agent);
  return {
    metadata,
    open(devices, request) {
      const groups = [agents, ...drivers.values()]
        .map((driver) => [driver, devices.filter(({ agent }) => (drivers.get(agent) ?? agents) === driver)] as const)
        .filter(([, own]) => own.length > 0);
      return openAll(groups, request);
    },
  };
}
