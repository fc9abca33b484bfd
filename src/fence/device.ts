import type { Fault } from '../api/fault.js';
import { type DeviceTraits, type FenceAction, fieldOfDevice, type PlacedDevice } from '../api/fencing-spec.js';
import { DEFAULT_SHARED_SECRET } from '../api/fencing-vocabulary.js';
import type { DeviceSpec, RemediationSpec } from '../api/remediation.js';
import type { PinnedDevice } from '../api/remediation-status.js';
import { WATCHDOG_AGENT } from '../api/watchdog-vocabulary.js';
import { type Location, locationOf, plugsOf } from './address.js';
import { offMayBeSuspended, onlyCutsNetwork } from './agents/catalog.js';
import { unmetRequirement } from './agents/requirements.js';
import { secretNameFaults, sizeFaults } from './device-faults.js';
import type { AgentMetadata } from './metadata.js';
import { chooseProcedure } from './method.js';
import {
  inputOptions,
  mergeSettings,
  ownValue,
  plainSettings,
  type SecretData,
  secretSettings,
  type Settings,
} from './option-sources.js';
import { canSelectMachine, isCredential, optionName, optionProblem, type OptionRules } from './options.js';
import { sharedAddressFaults } from './shared-addresses.js';

export interface Target extends OptionRules {
  readonly metadata: AgentMetadata;
  readonly nodeName: string;
}

/** The UID and the boot are set only in a fence. */
export interface NodeIdentity {
  readonly name: string;
  readonly uid?: string;
  readonly bootId?: string;
}

/** All that is needed to run a device's agent for one node. It holds secrets: never store or log it. */
export interface Device extends DeviceTraits {
  readonly node: NodeIdentity;
  readonly options: Readonly<Record<string, string>>;
  readonly secrets: readonly string[];
  /** Equal for devices whose options name the same machine in the same way. */
  readonly address: string;
  /** The same, in a form that does not depend on the spelling. */
  readonly location: Location;
  /** Each value that `plug` lists. */
  readonly plugs: readonly string[];
  /** That of the node, by which a driver can tell its machine from others behind the same address. */
  readonly systemUuid?: string;
}

export interface Refusal {
  readonly faults: readonly Fault[];
  /** The device is sound, but has nothing for this node. */
  readonly isUncovered?: boolean;
  /** The device is sound, but another node has its address too. */
  readonly isShared?: boolean;
  /** The device is sound, but its agent lacks something: a program where the controller runs, or an option. */
  readonly cannotRun?: boolean;
  /** With `isShared`: the device all the same, so that a check can tell the other node too. */
  readonly pinned?: PinnedDevice;
}

interface DeviceSources {
  /** The device in the spec as it is now, for the credentials that were not pinned. */
  readonly spec?: DeviceSpec;
  readonly sharedSecret?: SecretData;
  readonly nodeSecret?: SecretData;
  /** For a device that names no action of its own. */
  readonly defaultAction?: FenceAction;
}

/** Masking shorter values that are no credentials, such as `1`, would only garble the output. */
const SHORTEST_MASKED = 4;

interface Surroundings {
  /** The whole spec, whose other devices may give the same address to another node. */
  readonly spec?: RemediationSpec;
  readonly sharedSecret?: SecretData;
}

function addressFaults(placed: PlacedDevice, target: Target, { spec, sharedSecret = {} }: Surroundings): Fault[] {
  const { values } = secretSettings('', sharedSecret, { nodeName: target.nodeName, isShared: true }, target);
  // A template in the shared Secret gives each node an address of its own.
  if ([...values.values()].some(({ nodeSpecific }) => nodeSpecific)) return [];
  return sharedAddressFaults(placed, { ...target, spec, nodeNames: [target.nodeName] });
}

/** The options that a fence keeps from its start, so that a later edit cannot point it at another machine. */
export function pinDevice(placed: PlacedDevice, target: Target, around: Surroundings = {}): PinnedDevice | Refusal {
  const { path, device } = placed;
  const field = fieldOfDevice(path);
  const tooMany = sizeFaults(device, field);
  if (tooMany.length > 0) return { faults: tooMany };
  const plain = plainSettings(device, field, target.nodeName, target);
  const nodeSecretName = ownValue(device.nodeSecretNames, target.nodeName) || undefined;
  const faults = [
    ...plain.faults,
    ...secretNameFaults(`${field}.sharedSecretName`, device.sharedSecretName),
    ...secretNameFaults(`${field}.nodeSecretNames.${target.nodeName}`, nodeSecretName),
  ];
  if (faults.length > 0) return { faults };
  const settings = [...plain.values];
  const pinned = {
    path,
    agent: device.agent,
    parameters: Object.fromEntries(
      settings.flatMap(([name, { value }]) => (isCredential(name) ? [] : [[name, value]])),
    ),
    credentials: [...plain.values.keys()].filter(isCredential),
    nodeSpecific: settings.some(([, { nodeSpecific }]) => nodeSpecific),
    sharedSecretName: device.sharedSecretName || undefined,
    nodeSecretName,
  };
  const shared = addressFaults(placed, target, around);
  return shared.length > 0 ? { faults: shared, isShared: true, pinned } : pinned;
}

function pinnedSettings(pinned: PinnedDevice, spec: DeviceSpec | undefined, target: Target): Settings {
  const field = fieldOfDevice(pinned.path);
  const values = new Map<string, { value: string; nodeSpecific: boolean }>();
  const faults: Fault[] = [];
  // Checked again: the flags may have changed since, and a status can be written by others too.
  for (const [name, value] of Object.entries(pinned.parameters)) {
    const message =
      optionName(name, target) === name ? optionProblem(name, value, target) : 'is no longer an option of this agent';
    if (message) faults.push({ path: `${field}, option ${name}`, message });
    else values.set(name, { value, nodeSpecific: pinned.nodeSpecific });
  }
  const present = spec && plainSettings(spec, field, target.nodeName, target).values;
  for (const name of pinned.credentials) {
    const setting = present?.get(name);
    if (setting) values.set(name, setting);
    else faults.push({ path: `${field}, option ${name}`, message: 'has been removed from the spec. Put it back.' });
  }
  return { values, faults };
}

function secretsOf(pinned: PinnedDevice, { sharedSecret, nodeSecret }: DeviceSources, target: Target): Settings {
  const { nodeName } = target;
  const { sharedSecretName = DEFAULT_SHARED_SECRET, nodeSecretName = '' } = pinned;
  return mergeSettings(
    secretSettings(sharedSecretName, sharedSecret ?? {}, { nodeName, isShared: true }, target),
    secretSettings(nodeSecretName, nodeSecret ?? {}, { nodeName, isShared: false }, target),
  );
}

function agentRefusal(path: string, options: Device['options'], { agent, metadata }: Target): Refusal | undefined {
  const unmet = unmetRequirement(agent, options, metadata);
  if (unmet) return { faults: [{ path, message: unmet }], cannotRun: true };
  const problem = metadata.problem?.(options);
  return problem ? { faults: [{ path, message: `${agent} ${problem}` }], cannotRun: true } : undefined;
}

function actionOf(agent: string, values: Settings['values'], { defaultAction }: DeviceSources): FenceAction {
  // A watchdog is the last resort also for a machine that its main device was to leave off.
  const inherited = agent === WATCHDOG_AGENT ? undefined : defaultAction;
  return (values.get('action')?.value || inherited) === 'off' ? 'off' : 'reboot';
}

/** Joins the pinned options with those in the Secrets, and refuses what could switch another machine. */
export function resolveDevice(pinned: PinnedDevice, sources: DeviceSources, target: Target): Device | Refusal {
  const { path, agent } = pinned;
  const field = fieldOfDevice(path);
  const [plain, hidden] = [pinnedSettings(pinned, sources.spec, target), secretsOf(pinned, sources, target)];
  const { values, faults } = mergeSettings(plain, hidden);
  const twice = [...hidden.values.keys()]
    .filter((name) => plain.values.has(name))
    .map((name) => ({ path: `${field}, option ${name}`, message: 'is set both here and in a Secret. Keep one.' }));
  if (faults.length + twice.length > 0) return { faults: [...faults, ...twice] };
  // A watchdog reaches its node by name, so it needs no option and has no address.
  const isWatchdog = agent === WATCHDOG_AGENT;
  if (!isWatchdog && ![...values.values()].some(({ nodeSpecific }) => nodeSpecific)) {
    const message =
      `no option is specific to node ${target.nodeName}, so the agent could switch another machine. ` +
      'Give its address or plug in nodeparameters or nodeSecretNames, or use {{.NodeName}} in a shared value.';
    return { faults: [{ path: `${field}.nodeparameters`, message }], isUncovered: true };
  }
  const byName = inputOptions(values, target.metadata);
  const options = Object.entries(byName);
  const cutsNetwork = onlyCutsNetwork(agent, byName);
  const metadata = cutsNetwork ? { ...target.metadata, isFabric: true } : target.metadata;
  // The `reboot` of such an agent is an `off`. An agent that declares itself a fabric agent must be given that action.
  const action = cutsNetwork ? 'off' : actionOf(agent, values, sources);
  const refusal = agentRefusal(`${field}.agent`, byName, { ...target, metadata });
  if (refusal) return refusal;
  const procedure = chooseProcedure({ agent, action, method: byName.method }, metadata);
  if (typeof procedure === 'string') return { faults: [{ path: `${field}.agent`, message: procedure }] };

  const secrets = options
    .filter(([name, value]) => isCredential(name) || (hidden.values.has(name) && value.length >= SHORTEST_MASKED))
    .map(([, value]) => value);
  const address = JSON.stringify(options.filter(([name]) => canSelectMachine(name, target)).sort());
  const plugs = plugsOf(byName, target);
  const traits = { offMayBeSuspended: offMayBeSuspended(agent), hasSeveralPlugs: plugs.length > 1 };
  const location = isWatchdog ? { outlets: [] } : locationOf(byName, target);
  const place = { node: { name: target.nodeName }, address, location, plugs };
  return { ...procedure, ...traits, ...place, path, agent, action, options: byName, secrets };
}
