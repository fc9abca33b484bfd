import { basename, resolve } from 'node:path';
import { split } from 'shlex';
import type { HostSettings } from '../../agent/host/linux-host.js';
import type { AgentSettings } from '../../agent/ports.js';
import { REPORT_LIMITS } from '../../api/change.js';
import { fullUnitName, isUnitName } from '../../api/unit-name.js';
import { MINUTE } from '../../utils/duration.js';
import { messageOf, UserError } from '../../utils/errors.js';
import { isObjectName } from '../../utils/kube-object.js';
import type { AgentFlags } from './command.js';

const SHELL_OPERATORS = new Set(['!', '|', '||', '&&', ';', '&', '>', '>>', '<']);
const MIN_PERIOD_MS = 10;
const REBOOT_SIGNAL = 39;

export interface Settings extends AgentSettings, HostSettings {
  readonly reboot: { readonly command: readonly string[] } | { readonly signal: number };
}

function commandOf(name: string, text: string): string[] {
  let words: string[];
  try {
    words = split(text);
  } catch (cause) {
    throw new UserError(`${name}: ${messageOf(cause)}. Close each quote.`, { cause });
  }
  if (!words[0]) throw new UserError(`${name} is empty`);
  // `test -f a || true` would otherwise give `test` four arguments. A quoted or escaped operator is meant as one.
  const bare = text
    .replace(/\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"/g, '_')
    .trim()
    .split(/\s+/);
  const operator = bare.find((word, index) => SHELL_OPERATORS.has(word) && (word !== '!' || index === 0));
  if (operator) throw new UserError(`${name} runs with no shell, so "${operator}" has no meaning. Use sh -c '...'.`);
  return words;
}

function nodeNameOf(given: string | undefined): string {
  if (!given) throw new UserError("--node-id is missing. Give the name of this machine's Node.");
  // The kubelet registers a host name in lower case.
  const name = given.trim().toLowerCase();
  if (!isObjectName(name)) throw new UserError(`--node-id: "${given}" is not the name of a Node`);
  return name;
}

function unitsOf(given: readonly string[]): string[] {
  const bad = given.find((unit) => !isUnitName(unit) || !isUnitName(fullUnitName(unit)));
  if (bad !== undefined) throw new UserError(`--allow-unit: "${bad}" is not the name of one systemd unit`);
  const units = [...new Set(given.map(fullUnitName))].sort();
  const limit = REPORT_LIMITS.allowedUnits;
  if (units.length > limit) throw new UserError(`--allow-unit: at most ${limit} units can be allowed`);
  return units;
}

function isWithin(path: string, folder: string): boolean {
  return path.startsWith(`${folder}/`);
}

function watchPathsOf({ watchPath, stateDir, hostRoot }: AgentFlags): string[] {
  const paths = [...new Set(watchPath.map((path) => resolve(path)))];
  if (paths.includes('/'))
    throw new UserError('--watch-path: / is too much to watch. Name folders such as /etc/containerd.');
  const holder = paths.find((path) => isWithin(`${resolve(stateDir)}/`, resolve(`${hostRoot ?? ''}${path}`)));
  if (holder) throw new UserError(`--state-dir is within --watch-path ${holder}, so the node would always be due`);
  return paths.filter((path) => !paths.some((outer) => isWithin(path, outer)));
}

function rebootOf({ rebootMethod, rebootCommand, rebootSignal, ignoreInhibitors }: AgentFlags): Settings['reboot'] {
  const signal = /^\d{1,2}$/.test(rebootSignal) ? Number(rebootSignal) : 0;
  if (signal < 1 || signal > 64) throw new UserError(`--reboot-signal: "${rebootSignal}" is not a number from 1 to 64`);
  if (rebootMethod === 'signal') return { signal };
  const command = commandOf('--reboot-command', rebootCommand);
  // From version 257 on, systemd refuses even root while an inhibitor is held.
  const mustInsist = ignoreInhibitors && /^(\S*\/)?systemctl reboot$/.test(command.join(' '));
  return { command: mustInsist ? [...command, '--ignore-inhibitors'] : command };
}

/** Anything else, such as a script or `systemctl kexec`, may choose a kernel itself. */
function isPlainReboot(reboot: Settings['reboot']): boolean {
  if ('signal' in reboot) return reboot.signal === REBOOT_SIGNAL;
  const [program = '', ...args] = reboot.command;
  const name = basename(program);
  return name === 'reboot' || name === 'shutdown' || (name === 'systemctl' && args.includes('reboot'));
}

/** Refuses now what would otherwise fail at night. An empty value, as a template gives, is one that was not given. */
export function settingsOf(flags: AgentFlags, env: NodeJS.ProcessEnv): Settings {
  const { period, rebootSentinel, rebootSentinelCommand } = flags;
  if (period !== undefined && period < MIN_PERIOD_MS) throw new UserError('--period must be at least 10ms');
  // The controller allows two minutes beyond the actions' own limits.
  if (flags.unitStableFor > MINUTE)
    throw new UserError("--unit-stable-for must be at most 1m. For longer, use the policy's verify.stableFor.");
  if (!flags.stateDir) throw new UserError('--state-dir is empty');
  const reboot = rebootOf(flags);
  return {
    nodeName: nodeNameOf([flags.nodeId, env.NODE_NAME].find(Boolean)),
    allowedUnits: unitsOf(flags.allowUnit),
    bootIdFile: flags.bootIdFile,
    sentinel: rebootSentinel ? resolve(rebootSentinel) : undefined,
    sentinelCommand: rebootSentinelCommand ? commandOf('--reboot-sentinel-command', rebootSentinelCommand) : undefined,
    watchPaths: watchPathsOf(flags),
    periodMs: period,
    checkTimeoutMs: flags.checkTimeout,
    unitStableForMs: flags.unitStableFor,
    reboot,
    followsBootLoader: isPlainReboot(reboot),
  };
}
