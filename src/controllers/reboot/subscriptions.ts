import { childController } from '../../utils/abort.js';

export interface FeedContext {
  /** Aborts when no node uses the feed any more. */
  readonly signal: AbortSignal;
  /** Tells one of its nodes of a change, or all of them. */
  readonly notify: (node?: string) => void;
}

interface Entry {
  readonly feed: unknown;
  readonly stop: AbortController;
  readonly nodes: Set<string>;
}

/** Gives the feed with this key, and starts it if no other node uses it. A key always stands for one type of feed. */
export type UseFeed = <Feed>(key: string, start: (context: FeedContext) => Feed) => Feed;

/** Watches and polls that run only while some node's decision depends on them, so an idle cluster has none. */
export class Subscriptions {
  readonly #signal: AbortSignal;
  readonly #onChange: (node: string) => void;
  readonly #entries = new Map<string, Entry>();
  readonly #keysByNode = new Map<string, ReadonlySet<string>>();

  constructor(signal: AbortSignal, onChange: (node: string) => void) {
    this.#signal = signal;
    this.#onChange = onChange;
  }

  /** The node keeps exactly the feeds that `read` uses. */
  renew<T>(node: string, read: (use: UseFeed) => T): T {
    const keys = new Set<string>();
    const result = read(<Feed>(key: string, start: (context: FeedContext) => Feed) => {
      const entry = this.#entries.get(key) ?? this.#start(key, start);
      entry.nodes.add(node);
      keys.add(key);
      return entry.feed as Feed;
    });
    for (const key of this.#keysByNode.get(node) ?? []) if (!keys.has(key)) this.#leave(node, key);
    if (keys.size > 0) this.#keysByNode.set(node, keys);
    else this.#keysByNode.delete(node);
    return result;
  }

  #start(key: string, start: (context: FeedContext) => unknown): Entry {
    const stop = childController(this.#signal);
    const nodes = new Set<string>();
    const notify = (only?: string): void => {
      if (only === undefined) for (const node of nodes) this.#onChange(node);
      else if (nodes.has(only)) this.#onChange(only);
    };
    const entry = { feed: start({ signal: stop.signal, notify }), stop, nodes };
    this.#entries.set(key, entry);
    return entry;
  }

  #leave(node: string, key: string): void {
    const entry = this.#entries.get(key);
    entry?.nodes.delete(node);
    if (entry?.nodes.size !== 0) return;
    entry.stop.abort();
    this.#entries.delete(key);
  }
}
