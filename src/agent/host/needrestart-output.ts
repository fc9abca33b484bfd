import { quoted } from '../../utils/text.js';

export class UnreadableOutputError extends Error {}

/** What `needrestart -b` has found. A part that it did not check, as in a container or a VM, is missing. */
export interface Findings {
  /** Mostly units, but also names such as `systemd-manager`. */
  readonly services: readonly string[];
  /** `rebuilt`: a newer build under the name of the running kernel. */
  readonly kernel?:
    { readonly state: 'unknown' | 'current' | 'rebuilt' } | { readonly state: 'old'; readonly newest: string };
  readonly microcode?: { readonly state: 'unknown' | 'current' | 'old'; readonly revisions: string };
}

type Values = ReadonlyMap<string, readonly string[]>;

const KERNEL_STATES = ['unknown', 'current', 'rebuilt', 'old'] as const;
const MICROCODE_STATES = ['unknown', 'current', 'old'] as const;

function valuesOf(text: string): Values {
  const values = new Map<string, string[]>();
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const [, key, value = ''] = /^NEEDRESTART-([A-Z]+):(.*)$/.exec(line.trim()) ?? [];
    if (key === undefined) throw new UnreadableOutputError(`line ${index + 1} is ${quoted(line)}`);
    if (!values.has(key)) values.set(key, []);
    values.get(key)?.push(value.trim());
  }
  return values;
}

function checked(key: string, value: string, form: RegExp): string {
  if (!form.test(value)) throw new UnreadableOutputError(`NEEDRESTART-${key} is ${quoted(value)}`);
  return value;
}

function single(values: Values, key: string, form: RegExp): string | undefined {
  const [value, ...others] = values.get(key) ?? [];
  if (others.length > 0) throw new UnreadableOutputError(`NEEDRESTART-${key} is there more than once`);
  return value === undefined ? undefined : checked(key, value, form);
}

function missing(key: string): never {
  throw new UnreadableOutputError(`NEEDRESTART-${key} is missing`);
}

function kernelOf(values: Values): Findings['kernel'] {
  const state = KERNEL_STATES[Number(single(values, 'KSTA', /^[0-3]$/))];
  if (state === undefined) return values.has('KCUR') || values.has('KEXP') ? missing('KSTA') : undefined;
  if (state !== 'old') return { state };
  return { state, newest: single(values, 'KEXP', /^\w[\w.+~-]{0,63}$/) ?? missing('KEXP') };
}

function microcodeOf(values: Values): Findings['microcode'] {
  const state = MICROCODE_STATES[Number(single(values, 'UCSTA', /^[0-2]$/))];
  if (state === undefined) return values.has('UCCUR') || values.has('UCEXP') ? missing('UCSTA') : undefined;
  const [running, newest] = ['UCCUR', 'UCEXP'].map((key) => single(values, key, /^[ -~]{0,64}$/) || 'unknown');
  return { state, revisions: `${running ?? ''} runs, and ${newest ?? ''} is installed` };
}

/** Keys that are not known here are passed over, as are logins and containers: no action on the host renews those. */
export function parseNeedrestart(text: string): Findings {
  const values = valuesOf(text);
  if (single(values, 'VER', /^\d+\.\d/) === undefined) missing('VER');
  if (!text.endsWith('\n')) throw new UnreadableOutputError('its last line is cut off');
  if (values.has('PID')) throw new UnreadableOutputError('it lists processes, as it does when it is not root');
  const services = (values.get('SVC') ?? []).map((name) => checked('SVC', name, /^[!-~]+$/));
  return { services: [...new Set(services)].sort(), kernel: kernelOf(values), microcode: microcodeOf(values) };
}
