import { split } from 'shlex';

export class UnreadableMenuError extends Error {}

interface MenuItem {
  /** Its title and its id. */
  readonly names: readonly string[];
  /** The items before it are there in every boot, so its place in the menu is known. */
  readonly hasPlace: boolean;
  readonly images: Set<string>;
  readonly items: MenuItem[];
}

/** What grub.cfg says about the next boot, as far as that can be read without running it. */
interface GrubMenu {
  /** Every value that `default` is given. */
  readonly defaults: ReadonlySet<string>;
  readonly items: readonly MenuItem[];
  /** The entries are files in /boot/loader/entries, as on the RHEL family. */
  readonly usesLoaderEntries: boolean;
  /** The files that it runs besides, each by its last name. */
  readonly sources: ReadonlySet<string>;
}

const MAX_DEPTH = 16;
const SETS_DEFAULT = /(?:^|[\s;])default=("[^"]*"|'[^']*'|[^\s;]*)/g;

function wordsOf(line: string): string[] {
  try {
    return split(line);
  } catch (cause) {
    throw new UnreadableMenuError('a quote does not end', { cause });
  }
}

function namesOf(line: string): string[] {
  const [, title = '', ...options] = wordsOf(line);
  const isId = (index: number): boolean => /^(--id|\$\{?menuentry_id_option\}?)$/.test(options[index - 1] ?? '');
  return [title, ...options.filter((_, index) => isId(index))];
}

class MenuReader implements GrubMenu {
  readonly defaults = new Set<string>();
  readonly items: MenuItem[] = [];
  readonly sources = new Set<string>();
  usesLoaderEntries = false;
  /** The blocks that have yet to close. A function has no item. */
  readonly open: (MenuItem | undefined)[] = [];
  /** The line of each `if` that has yet to end. */
  readonly #conditions: string[] = [];
  #placesAreKnown = true;

  read(line: string): void {
    const [command = '', argument = ''] = line.split(/\s+/, 2);
    this.#followConditions(line);
    if (line === '}') this.open.pop();
    else if (command === 'menuentry' || command === 'submenu') this.#openItem(line);
    else if (line.endsWith('{')) this.open.push(undefined);
    else if (/^linux(16|efi)?$/.test(command)) this.open.at(-1)?.images.add(argument);
    else if (!this.open.some(Boolean)) this.#readSetting(line, command, argument);
    if (this.open.length + this.#conditions.length > MAX_DEPTH)
      throw new UnreadableMenuError('its blocks are nested too deeply');
  }

  #followConditions(line: string): void {
    for (const word of line.replace(/"[^"]*"|'[^']*'/g, '').split(/[\s;]+/)) {
      if (word === 'if') this.#conditions.push(line);
      if (word === 'fi') this.#conditions.pop();
    }
  }

  #openItem(line: string): void {
    this.#placesAreKnown &&= this.#conditions.length === 0;
    const item = { names: namesOf(line), hasPlace: this.#placesAreKnown, images: new Set<string>(), items: [] };
    (this.open.at(-1)?.items ?? this.items).push(item);
    this.open.push(item);
  }

  #readSetting(line: string, command: string, argument: string): void {
    // The RHEL family's count of failed boots is idle unless grubenv has a counter.
    if (this.#conditions.some((condition) => condition.includes('${boot_counter}'))) return;
    for (const [, value = ''] of line.matchAll(SETS_DEFAULT)) this.defaults.add(value.replace(/^["']|["']$/g, ''));
    if (command === 'blscfg') this.usesLoaderEntries = true;
    if (['source', '.', 'configfile'].includes(command)) this.sources.add(argument.split('/').at(-1) ?? '');
  }
}

/** Throws if the text is not laid out as grub-mkconfig does it. */
export function parseGrubMenu(text: string): GrubMenu {
  const reader = new MenuReader();
  for (const line of text.split('\n').map((each) => each.trim())) if (!line.startsWith('#')) reader.read(line);
  if (reader.open.length > 0) throw new UnreadableMenuError('a block does not end');
  return reader;
}

/** The entry that GRUB will choose, given the text of grubenv. Undefined if that depends on more. */
export function defaultEntry({ defaults }: GrubMenu, environment: string): string | undefined {
  const stored = (name: string): string | undefined => new RegExp(`^${name}=(.+)$`, 'm').exec(environment)?.[1];
  const [usual, ...others] = [...defaults].filter((value) => value !== '${next_entry}');
  // With `env_block`, the values are outside the file.
  if (others.length > 0 || (stored('boot_counter') ?? stored('env_block')) !== undefined) return undefined;
  const once = defaults.has('${next_entry}') ? stored('next_entry') : undefined;
  return once ?? (usual === '${saved_entry}' ? (stored('saved_entry') ?? '0') : usual);
}

/** The kernel image of an entry such as `0`, `1>2` or `submenu-id>entry-id`. */
export function imageOfEntry(menu: GrubMenu, entry: string): string | undefined {
  let item: Partial<MenuItem> | undefined = { items: [...menu.items] };
  for (const part of entry.split('>')) {
    const isPlace = /^\d+$/.test(part);
    item = item?.items?.find(({ names, hasPlace }, place) =>
      isPlace ? hasPlace && place === Number(part) : names.includes(part),
    );
  }
  const [image, ...others] = item?.images ?? [];
  return others.length === 0 ? image : undefined;
}
