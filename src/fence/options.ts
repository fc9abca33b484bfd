import { UNSUPPORTED_ACTION } from '../api/fencing-spec.js';
import { printable, truncate } from '../utils/text.js';
import { type AgentMetadata, type AgentOption, plainName } from './metadata.js';

export interface OptionRules {
  readonly agent: string;
  /** Without it, names cannot be checked, and only the usual old names are known. */
  readonly metadata?: AgentMetadata;
  /** From `--allow-fence-option`. */
  readonly allowedOptions: readonly string[];
}

const MAX_VALUE_LENGTH = 8192;
const TRUE = /^(|1|yes|on|true)$/i;
const FALSE = /^(0|no|off|false)$/i;

/** Names that all agents on the common library share. */
const USUAL_ALIASES = new Map([
  ['-o', 'action'],
  ['ipaddr', 'ip'],
  ['login', 'username'],
  ['passwd', 'password'],
  ['passwd_script', 'password_script'],
  ['port', 'plug'],
  ['secure', 'ssh'],
  ['sudo', 'use_sudo'],
  ['debug', 'debug_file'],
]);

const DOES_NOTHING = /^(help|usage|version)$/;
/** Options that are refused unless a flag allows them. `api_path` is part of a URL, and harmless. */
const GUARDS = [
  [/_script$|^(?!api_path$).*_path$|^(exec|ssh_options|use_sudo|runonfail|runonwarn)$/, 'can run any program'],
  [/^(debug_file|logfile|cookie_file|token_file)$/, 'can write any file'],
  [/^missing_as_off$/, 'reports a machine that it cannot find as off'],
] as const;
const CREDENTIAL = /passw|secret|token|credential|community|apikey|_key$|accesskey|^hexadecimal_kg$/i;
const TUNING = /timeout|retr(y|ies)|sleep|separator|^(action|delay|power_wait|method|quiet|verbose.*|debug_file)$/;
const LOGIN = /^(username|auth|cipher|privlvl|identity_file|command_prompt|snmp_.*|ssl_.*|ca_certificate)$/;
/** Agents paste these into the command line of ssh, telnet or snmpget, where a word with a dash is an option. */
const PASTED = /^(ip|ipport|username|identity_file)$/;

export function isCredential(name: string): boolean {
  return CREDENTIAL.test(name);
}

export function findOption(key: string, { options }: AgentMetadata): AgentOption | undefined {
  const alias = /^-\w$/.test(key) ? key : plainName(key);
  return options.find(({ name }) => name === alias) ?? options.find(({ aliases }) => aliases.includes(alias));
}

function usualName(key: string): string {
  const name = /^-\w$/.test(key) ? key : plainName(key);
  return USUAL_ALIASES.get(name) ?? name;
}

/** Whether another value for this option can make the agent reach another machine. */
export function canSelectMachine(name: string, { metadata }: OptionRules): boolean {
  return (
    ![TUNING, LOGIN, CREDENTIAL].some((kind) => kind.test(name)) && !(metadata && findOption(name, metadata)?.isFlag)
  );
}

/** A key that is safe to show: `--password=abc` is a mistake that people make. */
export function shownKey(key: string): string {
  return truncate(printable(key.replace(/(?<=\S)[=\s][^]+/, '…')), 64);
}

/** The name on standard input for a key in any spelling; undefined if the agent has no such option. */
export function optionName(key: string, { metadata }: OptionRules): string | undefined {
  if (!/^-{0,2}[A-Za-z0-9][\w.-]{0,63}$/.test(key)) return undefined;
  // Every agent takes an action, whether or not it lists it.
  if (!metadata || plainName(key) === 'action') return usualName(key);
  return findOption(key, metadata)?.name;
}

export function unknownOptionMessage(key: string, { agent, metadata }: OptionRules): string {
  const start = plainName(key).toLowerCase();
  const [similar, ...more] = metadata?.options.filter(({ aliases }) => aliases.some((a) => a.startsWith(start))) ?? [];
  const help = agent.startsWith('fence_rekindle_') ? 'See docs/devices.md.' : `See \`${agent} --help\`.`;
  const hint = similar && more.length === 0 ? `Did you mean ${similar.longOption}?` : help;
  return `${agent} has no option "${shownKey(key)}". ${hint}`;
}

function guardProblem(name: string, { allowedOptions, metadata }: OptionRules): string | undefined {
  if (DOES_NOTHING.test(name)) return 'makes the agent report success without doing anything. Remove it.';
  const danger = GUARDS.find(([pattern]) => pattern.test(name))?.[1];
  const isAllowed = (key: string): boolean => name === (metadata ? findOption(key, metadata)?.name : usualName(key));
  if (!danger || allowedOptions.some(isAllowed)) return undefined;
  return `${danger}, so it is refused unless the controller runs with --allow-fence-option=${name}`;
}

function textProblem(value: string): string | undefined {
  if (value.length > MAX_VALUE_LENGTH) return `is longer than ${MAX_VALUE_LENGTH} characters`;
  if (/[\n\r]/.test(value)) return 'holds a line break, which the agent would read as the start of another option';
  return /[^\P{Cc}\t]/u.test(value) ? 'holds a control character' : undefined;
}

function meaningProblem(name: string, value: string, option: AgentOption | undefined): string | undefined {
  if (name === 'action') return /^(|reboot|off)$/.test(value) ? undefined : UNSUPPORTED_ACTION;
  if (option?.isFlag) return TRUE.test(value) ? undefined : 'is a switch: its value must be empty, true or false';
  if (option && value.trim() === '' && !isCredential(name)) return 'needs a value';
  if (PASTED.test(name) && /(^|\s)["'\\]*-/.test(value)) return 'must not hold a word that starts with a dash';
  return undefined;
}

/** What is wrong with giving the option this value. The answer never holds the value. */
export function optionProblem(name: string, value: string, rules: OptionRules): string | undefined {
  const option = rules.metadata && findOption(name, rules.metadata);
  if (option?.isFlag && FALSE.test(value)) return undefined;
  const line = option?.hasLines ? value.replace(/[\n\r]/g, ' ') : value;
  return (
    guardProblem(name, rules) ?? textProblem(line) ?? meaningProblem(name, value, option) ?? option?.problem?.(value)
  );
}

/** The value as the agent must get it; undefined if the option is to be left out. */
export function inputValue(name: string, value: string, metadata: AgentMetadata): string | undefined {
  const option = findOption(name, metadata);
  if (!option?.isFlag) return value;
  if (TRUE.test(value)) return '1';
  // Many agents only test whether a switch is present, so 0 would turn it on.
  return option.default && TRUE.test(option.default) ? '0' : undefined;
}
