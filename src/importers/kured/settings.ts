import { formatDuration, parseGoDuration } from '../../utils/duration.js';
import { quoted } from '../../utils/text.js';
import { type Environment, environmentOf, expand, type Value } from './environment.js';
import { type ImportContext, type Installation, isAtLeast } from './installation.js';
import { flagNamed, kindOfFlag, type KuredFlag } from './kured-flags.js';
import { askFor } from './variables.js';

export interface Setting extends Value {
  readonly origin: string;
}

/** Quotes are an ordinary part of these. */
const FREE_TEXT = /^(message-template-|alert-filter-regexp)/;

/** kured's settings after its rules of precedence. It remembers which were asked for, so that none is lost unsaid. */
export class Settings {
  readonly environment: Environment;
  readonly #context: ImportContext;
  readonly #given = new Map<KuredFlag, Setting[]>();
  readonly #asked = new Set<KuredFlag>();

  constructor(installation: Installation, context: ImportContext) {
    this.#context = context;
    this.environment = environmentOf(installation, context);
    for (const { flag, text, origin } of installation.args) {
      this.#add(flag, { ...expand(text, this.environment, context), origin });
    }
    for (const [origin, value] of this.environment) {
      if (origin.startsWith('KURED_')) this.#addVariable({ ...value, origin }, installation.version);
    }
  }

  /** As given, variables and all. */
  raw(flag: KuredFlag): Setting | undefined {
    this.#asked.add(flag);
    return this.#given.get(flag)?.at(-1);
  }

  /** Undefined if it is not set, or has a variable with no value, which is then an error. */
  text(flag: KuredFlag): string | undefined {
    const setting = this.raw(flag);
    return setting && this.#resolve(flag, setting);
  }

  /** One item for each time that the flag was given. */
  list(flag: KuredFlag): string[] | undefined {
    this.#asked.add(flag);
    return this.#given.get(flag)?.flatMap((setting) => this.#resolve(flag, setting) ?? []);
  }

  commaList(flag: KuredFlag): string[] | undefined {
    return this.list(flag)?.flatMap((text) => text.split(',').flatMap((item) => item.trim() || []));
  }

  /** `expected` completes the error "is not ...". */
  parsed<T>(flag: KuredFlag, parse: (text: string) => T | undefined, expected: string): T | undefined {
    const text = this.text(flag);
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined) this.fail(flag, `${quoted(text)} is not ${expected}`);
    return value;
  }

  isOn(flag: KuredFlag): boolean {
    const parse = (text: string): boolean | undefined =>
      /^(1|t|true|0|f|false)$/i.test(text) ? /^[1t]/i.test(text) : undefined;
    return this.parsed(flag, parse, 'true or false') ?? false;
  }

  integer(flag: KuredFlag): number | undefined {
    return this.parsed(flag, (text) => (/^[-+]?\d{1,9}$/.test(text) ? Number(text) : undefined), 'a whole number');
  }

  milliseconds(flag: KuredFlag): number | undefined {
    return this.parsed(flag, parseGoDuration, 'a duration such as 90s, 10m or 1h30m');
  }

  /** Undefined for zero too. */
  duration(flag: KuredFlag): string | undefined {
    const ms = this.milliseconds(flag);
    return ms ? formatDuration(Math.max(1, ms)) : undefined;
  }

  warn(flag: KuredFlag, message: string): void {
    this.#context.findings.warn(this.#originOf(flag), message);
  }

  fail(flag: KuredFlag, message: string): void {
    this.#context.findings.fail(this.#originOf(flag), message);
  }

  /** The flags that were given and never asked for. */
  leftOver(): KuredFlag[] {
    return [...this.#given.keys()].filter((flag) => !this.#asked.has(flag));
  }

  #originOf(flag: KuredFlag): string {
    return this.#given.get(flag)?.at(-1)?.origin ?? `--${flag}`;
  }

  #add(flag: KuredFlag, setting: Setting): void {
    const all = this.#given.get(flag) ?? [];
    const last = all.at(-1);
    if (last && kindOfFlag(flag) !== 'list' && last.text !== setting.text) {
      this.#context.findings.warn(last.origin, `is overridden by a later ${setting.origin}`);
    }
    all.push(setting);
    this.#given.set(flag, all);
  }

  #addVariable(setting: Setting, version: string | undefined): void {
    const { findings } = this.#context;
    const { origin } = setting;
    const flag = flagNamed(origin.slice('KURED_'.length).toLowerCase().replaceAll('_', '-'));
    if (!flag) {
      findings.warn(origin, 'is not a setting of kured, and has no effect');
      return;
    }
    if (setting.text === '' && setting.unknown.length === 0) return;
    if (flag === 'blocking-pod-selector') {
      findings.warn(origin, 'kured ignores this variable, so these pods never blocked it. In the policy they do');
    }
    const rival = this.#given.get(flag)?.at(-1);
    const variableWins = isAtLeast(version, '1.16.2');
    if (!rival || (kindOfFlag(flag) === 'list' && variableWins !== false)) {
      this.#add(flag, setting);
    } else if (variableWins === false) {
      findings.warn(origin, `is overridden by ${rival.origin}, as in kured up to 1.16.1`);
    } else {
      findings.warn(rival.origin, `is overridden by ${origin}, as in kured from 1.16.2`);
      this.#given.set(flag, [setting]);
    }
  }

  #resolve(flag: KuredFlag, { text, unknown, origin }: Setting): string | undefined {
    // In a command, `$(name)` is the shell's.
    const leftByKubelet = flag.endsWith('-command') ? [] : [...text.matchAll(/\$\(([A-Z_][A-Z\d_]*)\)/g)];
    const names = [...unknown, ...leftByKubelet.map(([, name = '']) => name)];
    askFor(names, origin, this.#context);
    if (names.length > 0) return undefined;
    if (text.startsWith('ENC[')) {
      this.#context.findings.fail(origin, 'is encrypted. Decrypt the file first, and pipe it in');
      return undefined;
    }
    if (FREE_TEXT.test(flag)) return text;
    const inner = /^"([^"]*)"$|^'([^']*)'$/.exec(text.trim());
    if (!inner) return text.trim();
    this.#context.findings.warn(
      origin,
      'kured takes the quotes as part of the value, and refuses or misreads it. They are left out here',
    );
    return inner[1] ?? inner[2];
  }
}
