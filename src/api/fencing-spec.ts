import { MINUTE, parseGoDuration, SECOND } from '../utils/duration.js';
import type { DeviceSpec, RemediationSpec } from './remediation.js';
import { WATCHDOG_AGENT } from './watchdog-vocabulary.js';

export const DEFAULT_AGENT_TIMEOUT_MS = MINUTE;
const DEFAULT_ATTEMPTS = 5;
const DEFAULT_RETRY_INTERVAL_MS = 5 * SECOND;

export const UNSUPPORTED_ACTION = 'must be reboot or off';
export const UNCONFIRMED_IN_GROUP = 'cannot confirm an off, so it cannot share a level with other devices';

export type FenceAction = 'reboot' | 'off';

/** How a device fences. */
export type FenceMethod =
  /** `off`, confirmed by `status`. */
  | 'Power'
  /** The same, but only storage or the network is cut off, so the node may go on running. */
  | 'Fabric'
  /** The agent's own `reboot` or `off`, with nothing but its exit code as proof. */
  | 'Unconfirmed'
  /** The node's own watchdog, which must have reset it some time after its last permit. */
  | 'Watchdog';

/** No `status` can show that such a device has done its part, so a node that is heard from may have booted again. */
export function cannotSayOff(method: FenceMethod | undefined): boolean {
  return method === 'Unconfirmed' || method === 'Watchdog';
}

/** What the decisions need to know of a device whose options are resolved. */
export interface DeviceTraits {
  /** As in `PlacedDevice`. */
  readonly path: string;
  readonly agent: string;
  /** What the user asked for. */
  readonly action: FenceAction;
  readonly method: FenceMethod;
  /** The action that is sent to fence. */
  readonly command: FenceAction;
  /** Its `status` and `on` mean what they say, so a machine that it left off can be switched on. */
  readonly canSwitchOn: boolean;
  /** It is a hypervisor or a cloud whose "off" may mean suspended, so that `on` would resume the old pods. */
  readonly offMayBeSuspended: boolean;
  /** It switches several plugs, so a node that lives does not show that all of them are on. */
  readonly hasSeveralPlugs: boolean;
}

export interface PlacedDevice {
  /** Empty for the main device, or such as `fallbacks[0].devices[1]`. */
  readonly path: string;
  readonly device: DeviceSpec;
}

/** The main device as level 0, then the fallbacks. */
export function levelsOf(spec: RemediationSpec): PlacedDevice[][] {
  const fallbacks = (spec.fallbacks ?? []).map(({ devices }, level) =>
    devices.map((device, index) => ({ path: `fallbacks[${level}].devices[${index}]`, device })),
  );
  return [[{ path: '', device: spec }], ...fallbacks];
}

export function usesWatchdog(spec: RemediationSpec): boolean {
  return levelsOf(spec).some((level) => level.some(({ device }) => device.agent === WATCHDOG_AGENT));
}

export function fieldOfDevice(path: string, root = 'spec'): string {
  return path ? `${root}.${path}` : root;
}

export function namedNodes({ nodeparameters = {}, nodeSecretNames = {} }: DeviceSpec): string[] {
  const maps = [...Object.values(nodeparameters), nodeSecretNames];
  return [...new Set(maps.flatMap((byNode) => Object.keys(byNode)))].sort();
}

export interface RetryPolicy {
  readonly attempts: number;
  readonly intervalMs: number;
  /** 0: no limit. */
  readonly timeoutMs: number;
}

/** Defaults stand in for bad values: a spec that is spoilt in mid-fence must not keep a machine off. */
export function retryPolicyOf(spec: Partial<RemediationSpec> | undefined): RetryPolicy {
  const { retrycount = 0, retryinterval = '', timeout = '' } = spec ?? {};
  return {
    attempts: retrycount > 0 ? retrycount : DEFAULT_ATTEMPTS,
    intervalMs: parseGoDuration(retryinterval) ?? DEFAULT_RETRY_INTERVAL_MS,
    timeoutMs: parseGoDuration(timeout) ?? DEFAULT_AGENT_TIMEOUT_MS,
  };
}
