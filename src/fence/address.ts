import { canSelectMachine, findOption, type OptionRules } from './options.js';

type Options = Readonly<Record<string, string>>;

/** Where a device's options lead, whatever their spelling. It may hold values from Secrets: never store or log it. */
export interface Location {
  /** The BMC, PDU or hypervisor, with its port unless that is a standard one. */
  readonly host?: string;
  /** One for each plug. Two devices that have one in common switch the same thing. */
  readonly outlets: readonly string[];
}

/** Those of ssh, telnet, HTTP, SNMP, HTTPS and IPMI. Whichever of them is used, a host is the same device. */
const STANDARD_PORTS = new Set(['22', '23', '80', '161', '443', '623']);
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The plugs as the agent splits them. One that lists no `plug_separator` may be older, and split at commas. */
export function plugsOf({ plug, plug_separator: separator }: Options, { metadata }: OptionRules): string[] {
  if (plug === undefined) return [];
  return [...new Set(plug.split(separator || (metadata && findOption('plug_separator', metadata)?.default) || ','))];
}

function plainHost(host: string): string {
  const bare = host.toLowerCase().replace(/^\[(.*)\]$|\.$/, '$1');
  // An IPv6 address has many spellings.
  return bare.includes(':') && URL.canParse(`http://[${bare}]`) ? new URL(`http://[${bare}]`).hostname : bare;
}

function plainValue(value: string): string {
  const text = value.trim().replace(/^0+(?=\d+$)|(?<=.)\/$/, '');
  return UUID.test(text) ? text.toLowerCase() : text;
}

/** The Redfish drivers take a port after the host, and prefer it. */
function hostAndPort({ ip, ipport = '' }: Options): { ip?: string; port: string } {
  const [, host = ip, port = ipport] = /^\s*([^:]+|\[.+\]):(\d+)\s*$/.exec(ip ?? '') ?? [];
  return { ip: host, port: plainValue(port) };
}

/** Prepares once for options with these names, since a spec may give them for thousands of nodes. */
export function locator(names: readonly string[], rules: OptionRules): (options: Options) => Location {
  const defaultOf = (name: string): string | undefined => rules.metadata && findOption(name, rules.metadata)?.default;
  const defaultPort = defaultOf('ipport');
  const others = names
    .filter((name) => !['ip', 'ipport', 'plug'].includes(name) && canSelectMachine(name, rules))
    .sort()
    .map((name) => ({ name, usual: defaultOf(name) }));
  return (options) => {
    const { ip, port } = hostAndPort(options);
    const suffix = port === '' || port === defaultPort || STANDARD_PORTS.has(port) ? '' : `:${port}`;
    const host = ip === undefined ? undefined : plainHost(ip.trim()) + suffix;
    let device = host ?? rules.agent + suffix;
    for (const { name, usual } of others) {
      const value = plainValue(options[name] ?? '');
      // No value can hold a line break.
      if (value !== '' && value !== usual) device += `\n${name}=${value}`;
    }
    const plugs = plugsOf(options, rules);
    return { host, outlets: plugs.length > 0 ? plugs.map((plug) => `${device}\nplug=${plainValue(plug)}`) : [device] };
  };
}

export function locationOf(options: Options, rules: OptionRules): Location {
  return locator(Object.keys(options), rules)(options);
}

interface NodeDevice {
  readonly node: string;
  readonly device: { readonly location: Location };
}

/** For each entry whose device would also switch another node's machine, the first such node. */
export function findSharedAddresses<Entry extends NodeDevice>(entries: readonly Entry[]): Map<Entry, string> {
  const owners = new Owners();
  for (const { node, device } of entries) owners.add(node, device.location.outlets);
  return new Map(
    entries.flatMap((entry) => {
      const other = owners.otherThan(entry.node, entry.device.location.outlets);
      return other === undefined ? [] : [[entry, other] as const];
    }),
  );
}

/** The nodes that each outlet is given to. Two are enough to name another one to each. */
export class Owners {
  readonly #first = new Map<string, string>();
  readonly #second = new Map<string, string>();

  add(node: string, outlets: readonly string[]): void {
    for (const outlet of outlets) {
      const first = this.#first.get(outlet);
      if (first === undefined) this.#first.set(outlet, node);
      else if (first !== node && !this.#second.has(outlet)) this.#second.set(outlet, node);
    }
  }

  otherThan(node: string, outlets: readonly string[]): string | undefined {
    return outlets
      .flatMap((outlet) => [this.#first.get(outlet), this.#second.get(outlet)])
      .find((owner) => owner !== undefined && owner !== node);
  }
}

export function sharedAddressMessage(node: string, other: string): string {
  return `nodes ${node} and ${other} have the same address, so fencing one would switch the other. Give each its own address or plug.`;
}
