import type { Fault } from '../api/fault.js';
import { fieldOfDevice, levelsOf, type PlacedDevice } from '../api/fencing-spec.js';
import type { DeviceSpec, RemediationSpec } from '../api/remediation.js';
import { printable, truncate } from '../utils/text.js';
import { locator, Owners, sharedAddressMessage } from './address.js';
import type { AgentOption } from './metadata.js';
import { fillNodeName, ownValue } from './option-sources.js';
import { canSelectMachine, optionName, type OptionRules } from './options.js';

interface AddressQuestion extends OptionRules {
  /** The nodes to answer for. */
  readonly nodeNames: readonly string[];
  /** With it, its other devices of the same agent count too. */
  readonly spec?: RemediationSpec;
  /** Where the device stands in its object. */
  readonly field?: string;
}

interface Index {
  /** Those that it was made with. */
  readonly agentOptions: readonly AgentOption[] | undefined;
  readonly owners: Owners;
  /** None for a node that has no option of its own, which is refused for that. */
  readonly outletsOf: (node: string) => readonly string[];
}

interface Column<Value> {
  readonly name: string;
  readonly value: Value;
  readonly selects: boolean;
}

const MAX_FAULTS = 100;
const MAX_NAME_LENGTH = 253;

/** A round of device checks asks about every node of one spec. Few are kept, since each fence has its own copy. */
const indexes = new Map<DeviceSpec, Index>();
const MAX_INDEXES = 16;

function outletReader(device: DeviceSpec, rules: OptionRules): Index['outletsOf'] {
  const columns = <Value>(byKey: Readonly<Record<string, Value>> = {}): Column<Value>[] =>
    Object.entries(byKey).flatMap(([key, value]) => {
      const name = optionName(key, rules);
      const selects = name !== undefined && canSelectMachine(name, rules);
      return selects || name === 'plug_separator' ? [{ name, value, selects }] : [];
    });
  const [shared, own] = [columns(device.sharedparameters), columns(device.nodeparameters)];
  const locate = locator([...new Set([...shared, ...own].map(({ name }) => name))], rules);
  return (node) => {
    const secret = ownValue(device.nodeSecretNames, node) ?? '';
    const options: Record<string, string> = {};
    let isCovered = secret !== '';
    for (const { name, value, selects } of shared) {
      options[name] = value.includes('{{') ? fillNodeName(value, node) : value;
      isCovered ||= selects && options[name] !== value;
    }
    for (const { name, value: byNode, selects } of own) {
      const value = ownValue(byNode, node);
      if (value !== undefined) options[name] = value;
      isCovered ||= selects && value !== undefined;
    }
    // Different Secrets may hold different addresses.
    const secrets = `\n${device.sharedSecretName ?? ''}\n${secret}`;
    return isCovered ? locate(options).outlets.map((outlet) => outlet + secrets) : [];
  };
}

function indexOf(device: DeviceSpec, rules: OptionRules): Index {
  const known = indexes.get(device);
  if (known && known.agentOptions === rules.metadata?.options) return known;
  const index = { agentOptions: rules.metadata?.options, owners: new Owners(), outletsOf: outletReader(device, rules) };
  const maps = [...Object.values(device.nodeparameters ?? {}), device.nodeSecretNames ?? {}];
  for (const node of new Set(maps.flatMap(Object.keys))) index.owners.add(node, index.outletsOf(node));
  indexes.set(device, index);
  for (const old of [...indexes.keys()].slice(0, -MAX_INDEXES)) indexes.delete(old);
  return index;
}

/** A fault for each of the nodes whose address the spec also gives to another. No message holds the address. */
export function sharedAddressFaults({ path, device }: PlacedDevice, question: AddressQuestion): Fault[] {
  const { spec, nodeNames, field = fieldOfDevice(path) } = question;
  const peers = (spec ? levelsOf(spec).flat() : []).filter((peer) => peer.device.agent === device.agent);
  const all = [...new Set([device, ...peers.map((peer) => peer.device)])].map((one) => indexOf(one, question));
  const { outletsOf } = indexOf(device, question);
  const messages = new Set<string>();
  for (const node of nodeNames) {
    const outlets = outletsOf(node);
    const other = all.map(({ owners }) => owners.otherThan(node, outlets)).find((owner) => owner !== undefined);
    if (other === undefined) continue;
    const [a = '', b = ''] = [node, other].sort().map((name) => truncate(printable(name), MAX_NAME_LENGTH));
    if (messages.add(sharedAddressMessage(a, b)).size >= MAX_FAULTS) break;
  }
  return [...messages].map((message) => ({ path: `${field}.nodeparameters`, message }));
}
