/** Its message continues "the URL ..." and never quotes any part of it: a misplaced token can be in any part. */
export class UrlError extends Error {}

const YES = ['true', '1', 'yes', 'y'];
const NO = ['false', '0', 'no', 'n'];

export function decodePart(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new UrlError('has a % that starts no escape; write a literal % as %25');
  }
}

export function pathParts(url: URL): string[] {
  return url.pathname.split('/').filter(Boolean);
}

export function wrongForm(form: string): UrlError {
  return new UrlError(`must have the form ${form}`);
}

/** The URL's server as an HTTP origin. Under a service's scheme, a host is not checked when the URL is parsed. */
export function originOf(url: URL, secure = true): string {
  const origin = `${secure ? 'https' : 'http'}://${url.host}`;
  if (!URL.canParse(origin)) throw new UrlError('has no valid host name');
  return new URL(origin).origin;
}

export function basicAuth({ username, password }: URL): { authorization?: string } {
  if (!username && !password) return {};
  return {
    authorization: `Basic ${Buffer.from(`${decodePart(username)}:${decodePart(password)}`).toString('base64')}`,
  };
}

/** The query of a service URL. Names have any letter case, and an empty value is none. */
export class Options {
  readonly #values = new Map<string, string>();

  /** Each of `known` is a name, or a name and its aliases with commas between them. */
  constructor(query: Iterable<readonly [string, string]>, known: readonly string[]) {
    const spellings = known.map((names) => names.split(','));
    for (const [key, value] of query) {
      const [name] = spellings.find((names) => names.includes(key.toLowerCase())) ?? [];
      if (name === undefined) {
        throw new UrlError(`has an unknown option; known are: ${spellings.map(([first]) => first).join(', ')}`);
      }
      if (value && !this.#values.has(name)) this.#values.set(name, value);
    }
  }

  text(name: string): string | undefined {
    return this.#values.get(name);
  }

  list(name: string): string[] {
    const items = this.text(name)?.split(',') ?? [];
    return items.map((item) => item.trim()).filter(Boolean);
  }

  flag(name: string, otherwise: boolean): boolean {
    const value = this.text(name)?.toLowerCase();
    if (value === undefined) return otherwise;
    if (!YES.includes(value) && !NO.includes(value)) throw new UrlError(`needs yes or no for the option ${name}`);
    return YES.includes(value);
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = this.text(name)?.toLowerCase();
    const choice = choices.find((each) => each.toLowerCase() === value);
    if (value && !choice) throw new UrlError(`needs one of ${choices.join(', ')} for the option ${name}`);
    return choice;
  }

  integer(name: string): number | undefined {
    const value = this.text(name)?.trim();
    if (value === undefined) return undefined;
    if (!/^-?\d{1,9}$/.test(value)) throw new UrlError(`needs a whole number for the option ${name}`);
    return Number(value);
  }
}

export const ICON_OPTION = 'icon,icon_emoji,icon_url';

/** The member by which Slack and its imitators take an icon. */
export function iconMember(options: Options): { icon_url?: string; icon_emoji?: string } {
  const icon = options.text('icon');
  return /^https?:\/\//.test(icon ?? '') ? { icon_url: icon } : { icon_emoji: icon };
}
