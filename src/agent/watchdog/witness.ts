import { MAX_REFUSALS } from '../../api/watchdog-vocabulary.js';
import type { WatchdogReport } from '../../api/watchdog.js';
import { messageOf } from '../../utils/errors.js';
import { reportText } from '../report.js';
import { answer, bootDigest, readQuestion } from './messages.js';
import type { WatchdogPorts, WitnessState } from './ports.js';
import { RateLimit } from './rate-limit.js';

/** A refusal matters only until its node has reset, which takes minutes at most. */
const REFUSALS_KEPT = 4 * MAX_REFUSALS;

/** Says yes to other nodes' questions, with no need of the API server, until it is told to refuse them. */
export class Witness {
  readonly #address: string;
  readonly #ports: WatchdogPorts;
  readonly #limit = new RateLimit();
  #state: WitnessState | undefined;
  /** What this process has flushed to the disk. A file that it has only read may yet be lost in a power cut. */
  #flushed: readonly string[] = [];
  #sign: ((data: Buffer) => Buffer) | undefined;
  #refusing = new Set<string>();
  #error: string | undefined;

  constructor(address: string, ports: WatchdogPorts) {
    this.#address = address;
    this.#ports = ports;
    ports.witnessSocket.receive((message, host) => this.#answer(message, host));
  }

  /** Undefined until the state has been read, or has proved unusable. */
  report(wanted: readonly string[]): Pick<WatchdogReport, 'witness' | 'witnessError'> | undefined {
    const state = this.#state;
    if (!state) return this.#error === undefined ? undefined : { witnessError: this.#error };
    const refused = wanted.filter((boot) => this.#flushed.includes(boot));
    const witness = { address: this.#address, publicKey: state.publicKey };
    return { witness: { ...witness, refused: refused.length > 0 ? refused : undefined }, witnessError: this.#error };
  }

  /** Throws if that cannot be stored. One call at a time. */
  async refuse(wanted: readonly string[]): Promise<void> {
    try {
      const state = this.#state ?? (await this.#load());
      const refused = [...state.refused.filter((boot) => !wanted.includes(boot)), ...wanted].slice(-REFUSALS_KEPT);
      this.#refusing = new Set(refused.map(bootDigest));
      this.#sign ??= this.#ports.signatures.signer(state.privateKey);
      this.#state = { ...state, refused };
      if (wanted.some((boot) => !this.#flushed.includes(boot))) {
        await this.#ports.witnessState.save(this.#state);
        this.#flushed = refused;
      }
      this.#error = undefined;
    } catch (error) {
      this.#error = reportText(messageOf(error));
      throw error;
    }
  }

  async #load(): Promise<WitnessState> {
    const { witnessState, signatures, log } = this.#ports;
    const found = await witnessState.load().catch((error: unknown) => {
      log.warn({ error: messageOf(error) }, 'the witness has lost its refusals, so it takes a new key');
    });
    if (found) return found;
    const state = { ...signatures.newKeys(), refused: [] };
    await witnessState.save(state);
    return state;
  }

  #answer(message: Buffer, host: string): Buffer | undefined {
    const boot = readQuestion(message);
    if (boot === undefined || !this.#sign || this.#refusing.has(boot)) return undefined;
    return this.#limit.allows(host, this.#ports.clock.monotonic()) ? answer(message, this.#sign(message)) : undefined;
  }
}
