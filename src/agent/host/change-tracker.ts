import type { Change } from '../../api/change.js';
import type { Clock } from '../../utils/clock.js';
import { formatDuration } from '../../utils/duration.js';
import { codeOf, messageOf } from '../../utils/errors.js';
import type { Logger } from '../../utils/logger.js';
import { compareText, shortList } from '../../utils/text.js';
import type { Need, Store } from '../ports.js';
import { otherChange } from '../report.js';
import { type HostView, locate } from './host-files.js';
import { readSentinel, type Sentinel, sentinelChanges, type SentinelMemory, staysUnexplained } from './sentinel.js';
import { checksum } from './state-file.js';
import { type Entry, scanTree, type Tree, treeChanges } from './tree.js';

const MAX_WATCHED_ENTRIES = 20_000;

/** What one boot started with, or last applied. */
interface Baseline {
  readonly bootId: string;
  /** Keeps the id of a need from giving away what a watched file holds. New each time that changes are applied. */
  readonly salt: string;
  /** An earlier baseline of the watched paths was damaged, so any of their files may have changed. */
  readonly lost?: boolean;
  readonly sentinels: Readonly<Record<string, SentinelMemory>>;
  readonly trees: Readonly<Record<string, readonly (readonly [string, Entry])[]>>;
}

export interface TrackerPorts {
  readonly view: HostView;
  readonly store: Store<Baseline>;
  readonly clock: Clock;
  readonly log: Logger;
  readonly newId: () => string;
}

interface TrackerSettings {
  readonly watchPaths: readonly string[];
  /** 0: no limit. */
  readonly timeoutMs: number;
}

export interface Sources {
  readonly sentinels: readonly string[];
  /** Why a command asks for a reboot, if one does. */
  readonly request?: string;
  /** What runs old code. It is never remembered as applied: the next check shows whether it still does. */
  readonly stale?: readonly Change[];
}

interface Observation {
  readonly sentinels: ReadonlyMap<string, Sentinel | undefined>;
  readonly trees: ReadonlyMap<string, Tree>;
}

function reasonOf(changes: readonly Change[]): string {
  const names = (kind: Change['kind']): string[] => changes.filter((one) => one.kind === kind).map(({ name }) => name);
  const listed = (label: string, items: string[]): string[] =>
    items.length > 0 ? [`${label}: ${shortList(items)}`] : [];
  return [
    ...names('Other'),
    ...listed('upgraded', names('Package')),
    ...listed('changed', names('File')),
    ...listed('stale', names('Unit')),
  ].join('; ');
}

/** Leaves out the stamps, which also change when the content does not. */
function contentOf(tree: Tree): unknown {
  return [...tree].sort(([a], [b]) => compareText(a, b)).map(([path, { stamp, ...entry }]) => [path, entry]);
}

/** Compares sentinels and watched paths with the baseline of this boot. */
export class ChangeTracker {
  readonly #settings: TrackerSettings;
  readonly #ports: TrackerPorts;
  #baseline: Baseline | undefined;
  #last: Observation | undefined;

  constructor(settings: TrackerSettings, ports: TrackerPorts) {
    this.#settings = settings;
    this.#ports = ports;
  }

  async check(bootId: string, sources: Sources, signal: AbortSignal): Promise<Need | undefined> {
    const stored = this.#baseline?.bootId === bootId ? this.#baseline : await this.#load(bootId);
    const seen = await this.#observe(stored, sources, signal);
    this.#last = seen;
    const baseline = this.#extend(stored, seen);
    if (baseline !== this.#baseline) await this.#save(baseline);

    const files = [...seen.trees].flatMap(([path, tree]) => treeChanges(new Map(baseline.trees[path]), tree, path));
    const changes = [
      ...(sources.request ? [otherChange(sources.request)] : []),
      ...(baseline.lost ? [otherChange('the record of the watched files in --state-dir was damaged')] : []),
      ...[...seen.sentinels].flatMap(([path, found]) =>
        found ? sentinelChanges(path, found, baseline.sentinels[path] ?? {}) : [],
      ),
      ...files.map(({ detail, ...change }) => change),
      ...(sources.stale ?? []),
    ];
    if (changes.length === 0) return undefined;
    const trees = files.length > 0 ? [...seen.trees.values()].map(contentOf) : [];
    return {
      id: checksum([baseline.salt, changes, [...seen.sentinels], trees]).slice(0, 32),
      reason: reasonOf(changes),
      changes,
      markApplied: () => this.#markApplied(bootId, seen),
    };
  }

  async #load(bootId: string): Promise<Baseline> {
    const empty = { bootId, salt: this.#ports.newId(), sentinels: {}, trees: {} };
    try {
      const stored = await this.#ports.store.load();
      return stored?.bootId === bootId ? stored : empty;
    } catch (error) {
      this.#ports.log.warn(
        { error: messageOf(error) },
        'cannot read which changes were applied, so they are due again',
      );
      return { ...empty, lost: this.#settings.watchPaths.length > 0 };
    }
  }

  async #save(baseline: Baseline): Promise<void> {
    await this.#ports.store.save(baseline);
    this.#baseline = baseline;
  }

  async #observe(baseline: Baseline, sources: Sources, signal: AbortSignal): Promise<Observation> {
    const { view, clock } = this.#ports;
    const { watchPaths, timeoutMs } = this.#settings;
    const started = clock.monotonic();
    const checkpoint = (): void => {
      signal.throwIfAborted();
      if (timeoutMs > 0 && clock.monotonic() - started > timeoutMs)
        throw new Error(`reading it takes longer than ${formatDuration(timeoutMs)}`);
    };
    const trees = new Map<string, Tree>();
    for (const path of watchPaths) trees.set(path, await this.#scan(path, baseline, checkpoint));
    const sentinels = new Map<string, Sentinel | undefined>();
    for (const path of sources.sentinels) {
      sentinels.set(path, await readSentinel(view, path, this.#last?.sentinels.get(path)));
    }
    return { sentinels, trees };
  }

  async #scan(path: string, baseline: Baseline, checkpoint: () => void): Promise<Tree> {
    const { view, clock } = this.#ports;
    const known = baseline.trees[path];
    const earlier = this.#last?.trees.get(path) ?? new Map(known);
    try {
      return await scanTree(locate(view, path), {
        maxEntries: MAX_WATCHED_ENTRIES,
        now: clock.now(),
        earlier,
        checkpoint,
      });
    } catch (cause) {
      // A single file can be removed. Any other absence is more likely a wrong path or a missing mount.
      if (codeOf(cause) === 'ENOENT' && known?.every(([, { type }]) => type !== 'folder')) return new Map();
      throw new Error(`cannot read --watch-path ${path}: ${messageOf(cause)}`, { cause });
    }
  }

  /** Takes in paths seen for the first time, and requests that gave no reason. The same object if there are none. */
  #extend(baseline: Baseline, seen: Observation): Baseline {
    let next = baseline;
    for (const [path, tree] of seen.trees) {
      if (!next.trees[path]) next = { ...next, trees: { ...next.trees, [path]: [...tree] } };
    }
    for (const [path, found] of seen.sentinels) {
      const { applied, unexplained: before = false } = next.sentinels[path] ?? {};
      const unexplained = found !== undefined && (before || staysUnexplained(found, applied, this.#ports.clock.now()));
      if (unexplained !== before)
        next = { ...next, sentinels: { ...next.sentinels, [path]: { applied, unexplained } } };
    }
    return next;
  }

  /** What was seen before the actions began counts as applied. What has changed since does not. */
  async #markApplied(bootId: string, seen: Observation): Promise<void> {
    const baseline = this.#baseline;
    if (baseline?.bootId !== bootId) return;
    const sentinels = { ...baseline.sentinels };
    for (const [path, applied] of seen.sentinels) if (applied) sentinels[path] = { ...sentinels[path], applied };
    const trees = Object.fromEntries([...seen.trees].map(([path, tree]) => [path, [...tree]]));
    await this.#save({ ...baseline, salt: this.#ports.newId(), sentinels, trees });
  }
}
