import type { Fault } from '../api/fault.js';
import type { DeviceSpec } from '../api/remediation.js';
import { decodeText } from '../utils/decode-text.js';
import type { AgentMetadata } from './metadata.js';
import {
  canSelectMachine,
  inputValue,
  isCredential,
  optionName,
  optionProblem,
  type OptionRules,
  shownKey,
  unknownOptionMessage,
} from './options.js';

/** One option as someone wrote it. */
interface Entry {
  readonly key: string;
  readonly value: string;
  /** Where it stands, for messages. */
  readonly path: string;
}

interface Setting {
  readonly value: string;
  /** It tells this node's machine from the others. */
  readonly nodeSpecific: boolean;
}

export interface Settings {
  /** By the option's name on standard input. */
  readonly values: ReadonlyMap<string, Setting>;
  readonly faults: readonly Fault[];
}

interface Scope {
  readonly nodeName: string;
  /** Shared values are templates; a node's own are taken as they are. */
  readonly isShared: boolean;
  readonly isSecret?: boolean;
}

const NODE_NAME = /\{\{(-\s)?\s{0,16}\.NodeName\s{0,16}(\s-)?\}\}/;

/** Fills in `{{.NodeName}}` as Go's templates do: a dash inside the braces trims the white space on its side. */
export function fillNodeName(template: string, nodeName: string): string {
  const [first = '', ...rest] = template.split(NODE_NAME) as (string | undefined)[];
  const pieces = [first];
  for (let i = 0; i < rest.length; i += 3) {
    const [trimsBefore, trimsAfter, text = ''] = rest.slice(i, i + 3);
    const before = pieces.pop() ?? '';
    pieces.push(trimsBefore ? before.trimEnd() : before, nodeName, trimsAfter ? text.trimStart() : text);
  }
  return pieces.join('');
}

function settingOf(name: string, written: string, scope: Scope, rules: OptionRules): Setting | string {
  const value = scope.isShared ? fillNodeName(written, scope.nodeName) : written;
  // A generated password may hold braces by chance.
  if (scope.isShared && value.includes('{{') && !(scope.isSecret && isCredential(name))) {
    return 'holds a template other than {{.NodeName}}, which is the only one supported';
  }
  const nodeSpecific = (!scope.isShared || value !== written) && canSelectMachine(name, rules);
  return optionProblem(name, value, rules) ?? { value, nodeSpecific };
}

/** Checks the options from one source, and gives each its one name. */
export function readSettings(entries: readonly Entry[], scope: Scope, rules: OptionRules): Settings {
  const values = new Map<string, Setting>();
  const keys = new Map<string, string>();
  const faults: Fault[] = [];
  for (const { key, value, path } of entries) {
    const name = optionName(key, rules);
    if (name === undefined) {
      faults.push({ path, message: unknownOptionMessage(key, rules) });
      continue;
    }
    const earlier = keys.get(name);
    const setting = earlier ? `is the same option as ${earlier}. Keep one.` : settingOf(name, value, scope, rules);
    keys.set(name, key);
    if (typeof setting === 'string') faults.push({ path, message: setting });
    else values.set(name, setting);
  }
  return { values, faults };
}

/** The later source wins. */
export function mergeSettings(first: Settings, second: Settings): Settings {
  return { values: new Map([...first.values, ...second.values]), faults: [...first.faults, ...second.faults] };
}

/** The options as the agent gets them. The action is not among them, since each run has its own. */
export function inputOptions(values: Settings['values'], metadata: AgentMetadata): Record<string, string> {
  const options = [...values].flatMap(([name, setting]) => {
    const value = name === 'action' ? undefined : inputValue(name, setting.value, metadata);
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(options);
}

/** A node may be called `constructor`. */
export function ownValue(map: Readonly<Record<string, string>> | undefined, key: string): string | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}

export function sharedSettings(device: DeviceSpec, path: string, nodeName: string, rules: OptionRules): Settings {
  const entries = Object.entries(device.sharedparameters ?? {}).map(([key, value]) => ({
    key,
    value,
    path: `${path}.sharedparameters.${shownKey(key)}`,
  }));
  return readSettings(entries, { nodeName, isShared: true }, rules);
}

export function nodeSettings(device: DeviceSpec, path: string, nodeName: string, rules: OptionRules): Settings {
  const entries = Object.entries(device.nodeparameters ?? {}).flatMap(([key, byNode]) => {
    const value = ownValue(byNode, nodeName);
    const option = `${path}.nodeparameters.${shownKey(key)}`;
    // An unknown option is one fault, not one for each node.
    const at = optionName(key, rules) === undefined ? option : `${option}.${shownKey(nodeName)}`;
    return value === undefined ? [] : [{ key, value, path: at }];
  });
  return readSettings(entries, { nodeName, isShared: false }, rules);
}

/** The options that the spec itself gives for one node. */
export function plainSettings(device: DeviceSpec, path: string, nodeName: string, rules: OptionRules): Settings {
  return mergeSettings(sharedSettings(device, path, nodeName, rules), nodeSettings(device, path, nodeName, rules));
}

/** Base64 values by option, as in a Secret. */
export type SecretData = Readonly<Record<string, string>>;

export function secretSettings(name: string, data: SecretData, scope: Scope, rules: OptionRules): Settings {
  const entries: Entry[] = [];
  const faults: Fault[] = [];
  for (const [key, encoded] of Object.entries(data)) {
    const path = `Secret ${name}, key ${shownKey(key)}`;
    try {
      const text = decodeText(Buffer.from(encoded, 'base64'));
      // A Secret made from a file usually ends in a line break.
      entries.push({ key, value: text.replace(/\r?\n$/, ''), path });
    } catch {
      faults.push({ path, message: 'is not UTF-8 text. Save the value as UTF-8 and create the Secret again.' });
    }
  }
  return mergeSettings({ values: new Map(), faults }, readSettings(entries, { ...scope, isSecret: true }, rules));
}
