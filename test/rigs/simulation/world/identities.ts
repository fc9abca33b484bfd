import { nodes } from '../../../../src/api/builtin.js';
import type { IdentityAnswer } from '../../../../src/api/fence-results.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { START } from '../event-loop.js';
import { systemUuidOf } from './kubelet.js';
import type { Process } from './process.js';

/** A fence waits a second for the answer. */
const PROMPT_MS = 400;

/** What the BMCs tell one process of their machines. */
export class Identities {
  readonly #process: Process;
  /** By the caller's `username` and the machine: whether the last question was answered at once. */
  readonly #wasPrompt = new Map<string, boolean>();

  constructor(process: Process) {
    this.#process = process;
  }

  ask(username: string | undefined, machine: string, isDown: boolean): Promise<IdentityAnswer> {
    const process = this.#process;
    const { random, weather } = process.world;
    const fault = isDown ? 'fails' : random.maybe(weather.badDevices, random.pick(['fails', 'is slow']));
    const answer: IdentityAnswer =
      fault === 'fails' ? { kind: 'NoAnswer', message: 'no route' } : { kind: 'Machine', uuid: systemUuidOf(machine) };
    this.#wasPrompt.set(`${username ?? ''} ${machine}`, fault === undefined);
    process.world.note(process.name, `asks for the UUID of ${machine}, which ${fault ?? 'works'}`);
    process.world.count('questions for a UUID');
    const delayMs = random.between(20, fault === 'is slow' ? 10 * SECOND : PROMPT_MS);
    return new Promise((resolve) => process.later(delayMs, () => resolve(answer)));
  }

  /** The BMC has just named this machine, and its Node has always shown the same UUID. */
  hasNamed(username: string | undefined, machine: string): boolean {
    const isKnown = this.#process.world.store.statesSince(nodes, machine, START + 5 * SECOND).every(Boolean);
    return isKnown && this.#wasPrompt.get(`${username ?? ''} ${machine}`) === true;
  }
}
