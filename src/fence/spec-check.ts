import type { Fault } from '../api/fault.js';
import {
  cannotSayOff,
  type FenceAction,
  fieldOfDevice,
  levelsOf,
  namedNodes,
  UNCONFIRMED_IN_GROUP,
} from '../api/fencing-spec.js';
import type { DeviceSpec, RemediationSpec } from '../api/remediation.js';
import { WATCHDOG_AGENT } from '../api/watchdog-vocabulary.js';
import { parseGoDuration } from '../utils/duration.js';
import { isHypervisor } from './agents/catalog.js';
import { unmetRequirement } from './agents/requirements.js';
import { builtInMetadata, misspeltBuiltIn } from './built-in.js';
import { secretNameFaults, sizeFaults } from './device-faults.js';
import { type AgentMetadata, MetadataError, type MetadataLookup } from './metadata.js';
import { agentNameProblem, chooseProcedure } from './method.js';
import { inputOptions, mergeSettings, nodeSettings, type Settings, sharedSettings } from './option-sources.js';
import { optionName, type OptionRules, shownKey } from './options.js';
import { sharedAddressFaults } from './shared-addresses.js';

export interface SpecCheckOptions {
  /** Where the spec stands in its object: `spec` by default, `spec.template.spec` in a template. */
  readonly path?: string;
  /** From `parseClusterVersion`. Unset: any strategy passes. */
  readonly clusterVersion?: { readonly major: number; readonly minor: number; readonly hasOutOfServiceTaint: boolean };
  /** Such as `new InstalledAgents(clock).metadata`. Unset: only the options of built-in drivers are checked. */
  readonly metadata?: MetadataLookup;
  /** From `--allow-fence-option`. */
  readonly allowedOptions?: readonly string[];
  /** The node of a remediation. An address that only other nodes share is then no fault. */
  readonly nodeName?: string;
}

const MAX_FAULTS = 100;
const ANY_NODE = 'node';

/** The faults outside the devices. */
export function settingsFaults(spec: RemediationSpec, { path = 'spec', clusterVersion }: SpecCheckOptions): Fault[] {
  const faults: Fault[] = [];
  if (spec.retrycount < 0) faults.push({ path: `${path}.retrycount`, message: 'must not be negative' });
  for (const field of ['retryinterval', 'timeout'] as const) {
    if (parseGoDuration(spec[field]) === undefined) {
      faults.push({ path: `${path}.${field}`, message: 'must be a duration such as 5s or 1m30s, below 290 years' });
    }
  }
  if (spec.remediationStrategy === 'OutOfServiceTaint' && clusterVersion?.hasOutOfServiceTaint === false) {
    const { major, minor } = clusterVersion;
    faults.push({
      path: `${path}.remediationStrategy`,
      message: `OutOfServiceTaint needs Kubernetes 1.26 or later, and this cluster runs ${major}.${minor}. Use Automatic or ResourceDeletion.`,
    });
  }
  return faults;
}

/** The agent's metadata, or why it can never be used. Throws if the agent could not be asked just now. */
export async function findAgent(agent: string, lookup: MetadataLookup): Promise<AgentMetadata | string> {
  try {
    const found = agentNameProblem(agent) ?? (await lookup(agent));
    return found ?? misspeltBuiltIn(agent) ?? `${agent} is not installed: it is neither on PATH nor in /usr/sbin`;
  } catch (error) {
    if (error instanceof MetadataError) return `${agent} is not a fence agent: ${error.message}`;
    throw error;
  }
}

interface Place {
  readonly spec: RemediationSpec;
  readonly path: string;
  readonly field: string;
  readonly isMain: boolean;
  readonly sharesLevel: boolean;
  /** A fallback without an action of its own takes that of the main device. */
  readonly mainMayBeOff: boolean;
}

function hasSecrets({ sharedSecretName, nodeSecretNames = {} }: DeviceSpec): boolean {
  return Boolean(sharedSecretName) || Object.keys(nodeSecretNames).length > 0;
}

function procedureFaults(device: DeviceSpec, { values }: Settings, place: Place, metadata: AgentMetadata): Fault[] {
  const unmet = unmetRequirement(device.agent, inputOptions(values, metadata), metadata);
  if (unmet) return [{ path: `${place.field}.agent`, message: unmet }];
  const written = values.get('action')?.value as FenceAction | '' | undefined;
  // The action may be in a Secret, which only the controller reads.
  const mayBeOff = hasSecrets(device) || (!place.isMain && place.mainMayBeOff);
  const actions: FenceAction[] = written ? [written] : mayBeOff ? ['reboot', 'off'] : ['reboot'];
  const problems = actions.map((action) => {
    const procedure = chooseProcedure({ agent: device.agent, action, method: values.get('method')?.value }, metadata);
    if (typeof procedure === 'string') return procedure;
    return cannotSayOff(procedure.method) && place.sharesLevel ? UNCONFIRMED_IN_GROUP : undefined;
  });
  return problems[0] && problems.every(Boolean) ? [{ path: `${place.field}.agent`, message: problems[0] }] : [];
}

function optionFaults(device: DeviceSpec, place: Place, rules: OptionRules): Fault[] {
  const { field } = place;
  const shared = sharedSettings(device, field, ANY_NODE, rules);
  const named = namedNodes(device);
  const faults = [...shared.faults];
  for (const node of named.length > 0 ? named : [ANY_NODE]) {
    const own = nodeSettings(device, field, node, rules);
    faults.push(...own.faults);
    if (rules.metadata) faults.push(...procedureFaults(device, mergeSettings(shared, own), place, rules.metadata));
    if (faults.length > 100 * MAX_FAULTS) break;
  }
  const isTemplated = [...shared.values.values()].some(({ nodeSpecific }) => nodeSpecific);
  const tellsNodesApart = named.length > 0 || isTemplated || device.agent === WATCHDOG_AGENT;
  if (!tellsNodesApart && !device.sharedSecretName && shared.faults.length === 0) {
    faults.push({
      path: `${field}.nodeparameters`,
      message:
        'nothing tells one node from another, so every remediation would switch the same machine. ' +
        'Set nodeparameters or nodeSecretNames, or use {{.NodeName}} in a shared value.',
    });
  }
  return faults;
}

function addressFaults(device: DeviceSpec, place: Place, rules: OptionRules, nodeName: string | undefined): Fault[] {
  const keys = Object.keys({ ...device.sharedparameters, ...device.nodeparameters });
  const hasPlug = keys.some((key) => optionName(key, rules) === 'plug');
  // Virtual machines are often named after their nodes, by a template that may be in the Secret.
  if (isHypervisor(device.agent) && device.sharedSecretName && !hasPlug) return [];
  const nodeNames = nodeName === undefined ? namedNodes(device) : [nodeName];
  return sharedAddressFaults({ path: place.path, device }, { ...rules, ...place, nodeNames });
}

/** As `findAgent`, but undefined if nothing is known. An agent that is slow to answer is not the spec's fault. */
async function agentOfSpec(agent: string, lookup?: MetadataLookup): Promise<AgentMetadata | string | undefined> {
  const builtIn = builtInMetadata(agent);
  if (builtIn) return builtIn;
  return lookup ? findAgent(agent, lookup).catch(() => undefined) : (agentNameProblem(agent) ?? misspeltBuiltIn(agent));
}

async function deviceFaults(device: DeviceSpec, place: Place, options: SpecCheckOptions): Promise<Fault[]> {
  const { agent, sharedSecretName, nodeSecretNames = {} } = device;
  const { field } = place;
  const tooMany = sizeFaults(device, field);
  if (tooMany.length > 0) return tooMany;
  const found = await agentOfSpec(agent, options.metadata);
  const metadata = typeof found === 'string' ? undefined : found;
  const misspelt = typeof found === 'string' && misspeltBuiltIn(agent);
  // Its options cannot be judged before it is known which driver is meant.
  if (misspelt) return [{ path: `${field}.agent`, message: misspelt }];
  const rules = { agent: shownKey(agent), metadata, allowedOptions: options.allowedOptions ?? [] };
  return [
    ...(typeof found === 'string' ? [{ path: `${field}.agent`, message: found }] : []),
    ...optionFaults(device, place, rules),
    ...addressFaults(device, place, rules, options.nodeName),
    ...secretNameFaults(`${field}.sharedSecretName`, sharedSecretName),
    ...Object.entries(nodeSecretNames).flatMap(([node, name]) =>
      secretNameFaults(`${field}.nodeSecretNames.${shownKey(node)}`, name),
    ),
  ];
}

/**
 * Every fault, up to 100, of a spec that has passed its schema and has its defaults. Secrets are not read, and no
 * message holds an option's value.
 */
export async function checkRemediationSpec(spec: RemediationSpec, options: SpecCheckOptions = {}): Promise<Fault[]> {
  const plain = [spec.sharedparameters ?? {}, ...Object.values(spec.nodeparameters ?? {})];
  const mainMayBeOff = hasSecrets(spec) || plain.some((values) => Object.values(values).includes('off'));
  const checks = levelsOf(spec).flatMap((level) =>
    level.map(({ path, device }) => {
      const field = fieldOfDevice(path, options.path);
      const place = { spec, path, field, isMain: path === '', sharesLevel: level.length > 1, mainMayBeOff };
      return deviceFaults(device, place, options);
    }),
  );
  const faults = [...settingsFaults(spec, options), ...(await Promise.all(checks)).flat()];
  return [...new Map(faults.map((fault) => [`${fault.path} ${fault.message}`, fault])).values()].slice(0, MAX_FAULTS);
}
