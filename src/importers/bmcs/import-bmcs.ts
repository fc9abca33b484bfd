import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { DeviceSpec } from '../../api/remediation.js';
import { isObjectName } from '../../utils/kube-object.js';
import { agentNamed, type Bmc, readBmcs, REDFISH_AGENTS } from './bmcs.js';
import { readSheet, type Remark } from './sheet.js';

type Options = Readonly<Record<string, string>>;

interface BmcImportOptions {
  readonly name: string;
  readonly namespace: string;
  /** For rows that name none. */
  readonly agent: string;
  /** PEM. */
  readonly caCertificate?: string;
  readonly sslInsecure?: boolean;
  /** For every template, or with a key such as `ipmi:cipher` for that of one agent. */
  readonly options?: Options;
}

interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace: string };
}

export interface TemplateManifest extends Manifest {
  readonly spec: { readonly template: { readonly spec: DeviceSpec & { readonly remediationStrategy: 'Automatic' } } };
}

export interface SecretManifest extends Manifest {
  readonly stringData: Options;
}

/** With errors there are no objects. */
interface BmcImport {
  readonly templates: readonly TemplateManifest[];
  readonly secrets: readonly SecretManifest[];
  readonly errors: readonly Remark[];
  readonly warnings: readonly Remark[];
}

/** The agent that the key of an option begins with, if any, and the option with its dashes. */
export function splitOption(key: string): { readonly scope?: string; readonly name: string } {
  const colon = key.indexOf(':');
  return { scope: colon < 0 ? undefined : key.slice(0, colon), name: key.slice(colon + 1).replace(/^(?!-)/, '--') };
}

function optionsFor(agent: string, options: Options = {}): Options {
  const all = Object.entries(options).map(([key, value]) => ({ ...splitOption(key), value }));
  const common = all.filter(({ scope }) => scope === undefined);
  const own = all.filter(({ scope }) => scope !== undefined && agentNamed(scope) === agent);
  return Object.fromEntries([...common, ...own].map(({ name, value }) => [name, value]));
}

function sharedOptions(agent: string, { caCertificate, sslInsecure, options }: BmcImportOptions): Options {
  return {
    // Most BMCs have turned the older IPMI 1.5 off.
    ...(agent === 'fence_ipmilan' || agent === 'fence_idrac' || agent === 'fence_imm' ? { '--lanplus': '' } : {}),
    ...(agent === 'fence_rekindle_redfish' && caCertificate ? { '--ca-certificate': caCertificate } : {}),
    ...(REDFISH_AGENTS.includes(agent) && sslInsecure ? { '--ssl-insecure': '' } : {}),
    ...optionsFor(agent, options),
  };
}

function nodeOptions(bmcs: readonly Bmc[]): DeviceSpec['nodeparameters'] {
  const columns: Record<string, (bmc: Bmc) => string> = {
    // fence_redfish pastes its host into a URL.
    '--ip': ({ host, agent }) => (agent === 'fence_redfish' && host.includes(':') ? `[${host}]` : host),
    '--ipport': ({ port }) => port,
    '--systems-uri': ({ systemPath }) => systemPath,
    '--username': ({ username, password }) => (password ? '' : username),
  };
  const options = Object.entries(columns).flatMap(([option, valueOf]) => {
    const values = bmcs.filter(valueOf).map((bmc) => [bmc.node, valueOf(bmc)] as const);
    return values.length > 0 ? [[option, Object.fromEntries(values)] as const] : [];
  });
  return Object.fromEntries(options);
}

function loginOf({ username, password }: Bmc): Options {
  return { ...(username ? { '--username': username } : {}), '--password': password };
}

/** One Secret if all have the same login, or else one for each node. */
function logins(bmcs: readonly Bmc[], name: string): { names: Partial<DeviceSpec>; data: [string, Options][] } {
  const [first] = bmcs;
  if (!first?.password) return { names: { sharedSecretName: name }, data: [] };
  const isShared = bmcs.every(({ username, password }) => username === first.username && password === first.password);
  // In a shared Secret, braces would be read as a template.
  if (isShared && !(first.username + first.password).includes('{{')) {
    return { names: { sharedSecretName: name }, data: [[name, loginOf(first)]] };
  }
  const secretOf = ({ node }: Bmc): string => `${name}.${node}`;
  return {
    names: { nodeSecretNames: Object.fromEntries(bmcs.map((bmc) => [bmc.node, secretOf(bmc)])) },
    data: bmcs.map((bmc) => [secretOf(bmc), loginOf(bmc)]),
  };
}

/** A template for each agent of an inventory in CSV, and the Secrets with its logins. */
export function importBmcs(text: string, options: BmcImportOptions): BmcImport {
  const sheet = readSheet(text);
  const read = readBmcs(sheet.rows, options.agent);
  const errors = [...sheet.errors, ...read.errors];
  const warnings = [...sheet.warnings, ...read.warnings];
  const [templates, secrets]: [TemplateManifest[], SecretManifest[]] = [[], []];
  const agents = [...new Set(read.bmcs.map(({ agent }) => agent))].sort();
  const { namespace } = options;
  for (const agent of agents) {
    const bmcs = read.bmcs.filter((bmc) => bmc.agent === agent);
    const name = agents.length > 1 ? options.name + agent.replace(/^fence/, '').replaceAll('_', '-') : options.name;
    const { names, data } = logins(bmcs, name);
    const shared = sharedOptions(agent, options);
    const spec = {
      ...{ agent, remediationStrategy: 'Automatic' as const, ...names },
      ...{ sharedparameters: Object.keys(shared).length > 0 ? shared : undefined, nodeparameters: nodeOptions(bmcs) },
    };
    const { apiVersion, kind } = remediationTemplates;
    templates.push({ apiVersion, kind, metadata: { name, namespace }, spec: { template: { spec } } });
    for (const [secret, stringData] of data) {
      secrets.push({ apiVersion: 'v1', kind: 'Secret', metadata: { name: secret, namespace }, stringData });
    }
    for (const { line } of bmcs.filter(({ node }) => !isObjectName(names.nodeSecretNames?.[node] ?? name))) {
      errors.push({ line, message: 'the name of its Secret would not be valid. Give a shorter --name.' });
    }
  }
  if (errors.length === 0) return { templates, secrets, errors, warnings };
  return { templates: [], secrets: [], errors: errors.sort((a, b) => a.line - b.line), warnings };
}
