import type { AgentCall, AgentRun, FenceAgents } from '../../fence/agents/runner.js';
import type { Term } from '../../kube/leader-election.js';
import { childController } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';

type Runner = Pick<FenceAgents, 'run'>;

/** Long enough to span the gaps between the `off`, `status` and `on` of one fence. */
const CALM_MS = SECOND;

/** Gives fences the devices to themselves: many take one session at a time, and a PDU serves a whole rack. */
export class RightOfWay {
  readonly #agents: Runner;
  readonly #clock: Clock;
  readonly #term: Term;
  readonly #checks = new Set<AbortController>();
  #fenceCalls = 0;
  #calmAt = -Infinity;

  constructor(agents: Runner, clock: Clock, term: Term) {
    this.#agents = agents;
    this.#clock = clock;
    this.#term = term;
  }

  readonly forFences: Runner = {
    run: async (call) => {
      this.#term.assertLeading();
      for (const check of this.#checks) check.abort();
      this.#fenceCalls++;
      try {
        return await this.#agents.run(call);
      } finally {
        this.#fenceCalls--;
        this.#calmAt = this.#clock.monotonic() + CALM_MS;
      }
    },
  };

  /** A check that a fence interrupts begins again afterwards. */
  readonly forChecks: Runner = {
    run: async (call) => {
      while (!call.signal.aborted) {
        const isBusy = this.#fenceCalls > 0 || this.#clock.monotonic() < this.#calmAt;
        const run = isBusy ? undefined : await this.#check(call);
        if (run) return run;
        await sleep(this.#clock, CALM_MS, call.signal);
      }
      return { end: 'aborted', output: '' };
    },
  };

  async #check(call: AgentCall): Promise<AgentRun | undefined> {
    this.#term.assertLeading();
    const check = childController(call.signal);
    this.#checks.add(check);
    try {
      const run = await this.#agents.run({ ...call, signal: check.signal });
      return run.end === 'aborted' ? undefined : run;
    } finally {
      this.#checks.delete(check);
      check.abort();
    }
  }
}
