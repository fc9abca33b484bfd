import { X509Certificate } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { SECOND } from '../../utils/duration.js';
import type { AgentMetadata, AgentOption } from '../metadata.js';

type Options = Readonly<Record<string, string>>;

export const REDFISH_AGENT = 'fence_rekindle_redfish';

const DEFAULT_ROOT = '/redfish/v1';
/** A BMC may report a cached state for over 30 s. */
const DEFAULT_POWER_TIMEOUT = '60';

/** Undefined unless the text is a host, with or without a port. */
function originOf(address: string, port = '443'): URL | undefined {
  const host = isIPv6(address) ? `[${address}]` : address;
  const [, name, ownPort = port] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/i.exec(host) ?? [];
  const url = `https://${name ?? ''}:${ownPort}`;
  return name && URL.canParse(url) ? new URL(url) : undefined;
}

const hostProblem = (value: string): string | undefined =>
  originOf(value.trim()) ? undefined : 'must be a host name or an IP address, with no https:// and no path';
const portProblem = (value: string): string | undefined =>
  /^\d+$/.test(value.trim()) && Number(value) >= 1 && Number(value) <= 65535 ? undefined : 'must be a port number';
const pathProblem = (value: string): string | undefined =>
  /^\/(?!\/)[^\s\\]*$/.test(value.trim()) ? undefined : 'must be a path on the BMC, such as /redfish/v1/Systems/1';
const secondsProblem = (value: string): string | undefined =>
  /^\d{1,6}(\.\d+)?$/.test(value.trim()) ? undefined : 'must be a number of seconds';

function certificateProblem(value: string): string | undefined {
  const blocks = value.split(/^(?=-----BEGIN )/m).filter((block) => block.startsWith('-----BEGIN '));
  try {
    if (blocks.map((block) => new X509Certificate(block)).length > 0) return undefined;
  } catch {
    // The message is the same.
  }
  return 'must hold certificates in PEM form and nothing else: the text that begins with -----BEGIN CERTIFICATE-----, not the name of a file';
}

function option(name: string, more: Partial<AgentOption> = {}): AgentOption {
  const aliases = [name, ...(more.aliases ?? [])];
  return { name, longOption: `--${name.replaceAll('_', '-')}`, isFlag: false, ...more, aliases };
}

/** These change nothing here. They are taken so that a template for `fence_redfish` needs only another agent. */
const WITHOUT_EFFECT = [
  option('ssl', { aliases: ['-z'], isFlag: true, default: '1' }),
  option('ssl_secure', { isFlag: true }),
  option('quiet', { aliases: ['-q'], isFlag: true }),
  option('verbose', { aliases: ['-v'], isFlag: true }),
  option('debug_file', { aliases: ['debug', '-D'] }),
  ...['verbose_level', 'disable_timeout', 'login_timeout', 'shell_timeout'].map((name) => option(name)),
  ...['stonith_status_sleep', 'retry_on', 'plug_separator', 'gnutlscli_path'].map((name) => option(name)),
];

function optionsProblem(options: Options): string | undefined {
  // A plug that chose nothing would still pass for the node's own option.
  if ('plug' in options && ('ip' in options || !('port_as_ip' in options))) {
    return 'takes --plug only with --port-as-ip, in place of --ip. Name one of several systems with --systems-uri.';
  }
  if (!('ip' in options || 'plug' in options)) return 'needs --ip';
  if (!('username' in options && 'password' in options)) return 'needs --username and --password';
  const isContradictory = 'ssl_insecure' in options && 'ca_certificate' in options;
  return isContradictory ? 'would not use --ca-certificate with --ssl-insecure. Keep one.' : undefined;
}

export const REDFISH_METADATA: AgentMetadata = {
  options: [
    option('action', { aliases: ['-o'] }),
    option('ip', { aliases: ['ipaddr', '-a'], problem: hostProblem }),
    option('ipport', { aliases: ['-u'], default: '443', problem: portProblem }),
    option('plug', { aliases: ['port', '-n'], problem: hostProblem }),
    option('port_as_ip', { isFlag: true }),
    option('username', { aliases: ['login', '-l'] }),
    option('password', { aliases: ['passwd', '-p'] }),
    option('password_script', {
      aliases: ['passwd_script', '-S'],
      problem: () => `would start a process, which ${REDFISH_AGENT} never does. Put --password in a Secret.`,
    }),
    option('redfish_uri', { default: DEFAULT_ROOT, problem: pathProblem }),
    option('systems_uri', { problem: pathProblem }),
    option('ssl_insecure', { isFlag: true }),
    option('ca_certificate', { hasLines: true, problem: certificateProblem }),
    option('delay', { problem: secondsProblem }),
    option('power_wait', { problem: secondsProblem }),
    option('power_timeout', { default: DEFAULT_POWER_TIMEOUT, problem: secondsProblem }),
    ...WITHOUT_EFFECT,
  ],
  actions: ['on', 'off', 'status'],
  isFabric: false,
  problem: optionsProblem,
};

/** It holds the password: never store or log it. */
export interface RedfishSettings {
  readonly origin: URL;
  readonly rootPath: string;
  readonly systemPath?: string;
  readonly authorization: string;
  readonly isVerified: boolean;
  readonly ca?: string;
  /** Before an off. */
  readonly delayMs: number;
  /** Between a command and the first look at its effect. */
  readonly powerWaitMs: number;
  readonly powerTimeoutMs: number;
}

/** From the options of either Redfish driver. Undefined if they name no host. */
export function settingsOf(options: Options): RedfishSettings | undefined {
  const { ip = '', plug = ip, username = '', password = '' } = options;
  const origin = originOf(('port_as_ip' in options ? plug : ip).trim(), options.ipport?.trim());
  const ms = (seconds = '0'): number => Number(seconds) * SECOND;
  return (
    origin && {
      origin,
      // Without the slash, an iLO answers with a redirect.
      rootPath: (options.redfish_uri ?? DEFAULT_ROOT).trim().replace(/\/?$/, '/'),
      systemPath: options.systems_uri?.trim(),
      authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`,
      isVerified: !('ssl_insecure' in options),
      ca: options.ca_certificate,
      delayMs: ms(options.delay),
      powerWaitMs: ms(options.power_wait),
      powerTimeoutMs: ms(options.power_timeout ?? DEFAULT_POWER_TIMEOUT) || Infinity,
    }
  );
}
