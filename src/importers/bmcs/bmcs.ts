import { isIPv4, isIPv6 } from 'node:net';
import { isObjectName } from '../../utils/kube-object.js';
import type { Remark, Row } from './sheet.js';

export const REDFISH_AGENTS = ['fence_rekindle_redfish', 'fence_redfish'];
const SHORT_NAMES = new Map([
  ['redfish', 'fence_rekindle_redfish'],
  ['ipmi', 'fence_ipmilan'],
]);
/** A host is the same BMC on the ports of HTTPS and IPMI. */
const USUAL_PORTS = ['', '443', '623'];

interface Address {
  readonly host: string;
  /** This and the next are empty if the row has none. */
  readonly port: string;
  readonly systemPath: string;
}

export interface Bmc extends Address {
  readonly line: number;
  readonly node: string;
  readonly agent: string;
  readonly username: string;
  readonly password: string;
}

/** Undefined if the text names no agent. */
export function agentNamed(text: string): string | undefined {
  const name = text.toLowerCase();
  return SHORT_NAMES.get(name) ?? (/^fence_\w{1,50}$/.test(name) ? name : undefined);
}

function hostOf(text: string): string | undefined {
  const bare = text.replace(/^\[(.*)\]$|\.$/, '$1').toLowerCase();
  if (isIPv6(bare))
    return URL.canParse(`https://[${bare}]`) ? new URL(`https://[${bare}]`).hostname.slice(1, -1) : bare;
  // A resolver reads 010 as 8, and a number without its dots as some other address.
  return isIPv4(bare) || /^([\w-]+\.)*[\w-]*[a-z][\w-]*$/.test(bare) ? bare : undefined;
}

function addressOf({ address, port: portCell }: Row['cells']): Address | string {
  const parts = /^(?:https:\/\/)?(\[[^\]]+\]|[^:/]+)(?::(\d+))?(\/\S*)?$/i.exec(address) ?? [];
  const [, name = address, ownPort = '', path = ''] = parts;
  const host = name.length <= 253 ? hostOf(name) : undefined;
  if (!host) return 'the address must be a host name, an IP address without leading zeros, or an https:// URL';
  const ports = [ownPort, portCell].filter(Boolean).map((port) => (/^\d+(\.0)?$/.test(port) ? Number(port) : 0));
  if (ports.some((port) => port < 1 || port > 65535)) return 'the port must be a number from 1 to 65535';
  if (new Set(ports).size > 1) return 'the address and the column port give different ports';
  const systemPath = /^(\/redfish\/v1)?\/?$/.test(path) ? '' : path;
  if (systemPath && !systemPath.startsWith('/redfish/v1/Systems/')) {
    return 'a path in the address must be that of a system, such as /redfish/v1/Systems/1';
  }
  return { host, port: String(ports[0] ?? ''), systemPath };
}

function bmcOf({ line, cells }: Row, defaultAgent: string): Bmc | string {
  const { username, password } = cells;
  const empty = (['node', 'address'] as const).find((column) => cells[column] === '');
  if (empty) return `the ${empty} is empty`;
  // The kubelet turns its host's name to lower case too.
  const node = cells.node.toLowerCase();
  if (!isObjectName(node)) return "the node must be a Node's name: letters, digits, dashes and dots";
  const agent = agentNamed(cells.agent || defaultAgent);
  if (!agent) return 'the agent must be redfish, ipmi, or the name of a fence agent such as fence_ilo5';
  if (/\p{Cc}/u.test(username + password)) return 'the username or password holds a line break or a control character';
  const address = addressOf(cells);
  if (typeof address === 'string') return address;
  if (address.systemPath && !REDFISH_AGENTS.includes(agent)) return 'only a Redfish address may have a path';
  return { ...address, line, node, agent, username, password };
}

function duplicates(bmcs: readonly Bmc[]): Remark[] {
  const [byNode, byHost] = [new Map<string, Bmc>(), new Map<string, Bmc[]>()];
  const systemOf = ({ systemPath }: Bmc): string => systemPath.replace(/\/$/, '');
  return bmcs.flatMap((bmc) => {
    const host = `${bmc.host} ${USUAL_PORTS.includes(bmc.port) ? '' : bmc.port}`;
    const neighbours = byHost.get(host) ?? [];
    const sameNode = byNode.get(bmc.node);
    const sameAddress = neighbours.find((one) => !one.systemPath || !bmc.systemPath || systemOf(one) === systemOf(bmc));
    if (sameNode) return { line: bmc.line, message: `node ${bmc.node} is also on line ${sameNode.line}` };
    byNode.set(bmc.node, bmc);
    if (sameAddress) {
      const message = `${bmc.node} has the same address as ${sameAddress.node} on line ${sameAddress.line}`;
      return { line: bmc.line, message: `${message}, so fencing one would switch the other` };
    }
    byHost.set(host, [...neighbours, bmc]);
    return [];
  });
}

function missingLogins(bmcs: readonly Bmc[]): Remark[] {
  return (['username', 'password'] as const).flatMap((column) => {
    const lacking = bmcs.filter((bmc) => bmc[column] === '');
    const message = `the ${column} is empty, though other rows have one`;
    return lacking.length < bmcs.length ? lacking.map(({ line }) => ({ line, message })) : [];
  });
}

function passwordDoubt(password: string): string | undefined {
  if (password !== password.trim()) return 'begins or ends with a space';
  if (/^(["']).*\1$|^=".*"$/.test(password)) return 'is in quotes';
  return /^\d([.,]\d+)?E\+\d+$|^#[A-Z/0]+[!?]$/.test(password) ? 'looks as if a spreadsheet has changed it' : undefined;
}

/** Checks the rows, each by itself and all together. */
export function readBmcs(
  rows: readonly Row[],
  defaultAgent: string,
): { bmcs: Bmc[]; errors: Remark[]; warnings: Remark[] } {
  const bmcs: Bmc[] = [];
  const errors: Remark[] = [];
  for (const row of rows) {
    const result = bmcOf(row, defaultAgent);
    if (typeof result === 'string') errors.push({ line: row.line, message: result });
    else bmcs.push(result);
  }
  const warnings = bmcs.flatMap(({ line, password }) => {
    const doubt = passwordDoubt(password);
    return doubt ? { line, message: `the password ${doubt}. It is taken exactly as it stands.` } : [];
  });
  return { bmcs, errors: [...errors, ...duplicates(bmcs), ...missingLogins(bmcs)], warnings };
}
