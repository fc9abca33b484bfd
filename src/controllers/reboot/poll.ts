import { childController } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { FeedContext } from './subscriptions.js';

interface PollSpec {
  readonly clock: Clock;
  readonly intervalMs: number;
  /** Must not reject. */
  readonly ask: (signal: AbortSignal) => Promise<readonly string[]>;
}

/** One question that is asked again and again on behalf of many nodes. */
export class Poll {
  readonly #spec: PollSpec;
  /** For each node, the last occasion on which it wanted a fresh answer, and the round that gives it. */
  readonly #demands = new Map<string, { readonly occasion: string; readonly round: number }>();
  #pause: AbortController | undefined;
  #started = 0;
  #finished = 0;
  #wanted = 1;
  #answer: readonly string[] | undefined;

  constructor(spec: PollSpec, context: FeedContext) {
    this.#spec = spec;
    void this.#run(context);
  }

  /** Undefined until the first answer is in. */
  get latest(): readonly string[] | undefined {
    return this.#answer;
  }

  /** Undefined until there is an answer to a question that was asked after the first call for this occasion. */
  freshFor(node: string, occasion: string): readonly string[] | undefined {
    let demand = this.#demands.get(node);
    if (demand?.occasion !== occasion) {
      this.#wanted = this.#started + 1;
      demand = { occasion, round: this.#wanted };
      this.#demands.set(node, demand);
      this.#pause?.abort();
    }
    return this.#finished >= demand.round ? this.#answer : undefined;
  }

  async #run({ signal, notify }: FeedContext): Promise<void> {
    const { clock, intervalMs, ask } = this.#spec;
    // Lets the node that started the poll make its demand first, so that the first round meets it.
    await Promise.resolve();
    while (!signal.aborted) {
      const round = ++this.#started;
      const before = this.#answer;
      this.#answer = await ask(signal);
      this.#finished = round;
      if (!sameJson(before, this.#answer)) notify();
      for (const [node, demand] of this.#demands) if (demand.round === round) notify(node);
      if (this.#wanted > round) continue;
      this.#pause = childController(signal);
      await sleep(clock, intervalMs, this.#pause.signal);
      this.#pause.abort();
    }
  }
}
