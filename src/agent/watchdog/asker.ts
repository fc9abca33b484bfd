import { PERMIT_MS } from '../../api/watchdog-vocabulary.js';
import type { Arming, Witness } from '../../api/watchdog.js';
import { witnessId } from '../../decisions/watchdog/arming.js';
import { bootDigest, nonceOf, question, readAnswer } from './messages.js';
import type { WatchdogPorts } from './ports.js';

/** Whoever has seen a question can forge answers to it, and each costs a check of its signature. */
const CHECKS_PER_QUESTION = 4;

interface Round {
  readonly sentAt: number;
  /** As they were when the questions were sent. */
  readonly terms: readonly Arming[];
  /** The keys that have signed. */
  readonly yes: Set<string>;
}

interface Open {
  readonly round: Round;
  readonly witness: Witness;
  readonly message: Buffer;
  checks: number;
}

function isPermit({ terms, yes }: Round): boolean {
  // Keys are counted, not names: two nodes that were cloned with one state folder must not count twice.
  const count = ({ witnesses }: Arming): number =>
    new Set(witnesses.map(({ publicKey }) => publicKey).filter((key) => yes.has(key))).size;
  return terms.length > 0 && terms.every((arming) => count(arming) >= arming.needed);
}

/** Asks the witnesses whether this boot may go on. */
export class Asker {
  readonly #boot: string;
  readonly #ports: WatchdogPorts;
  readonly #onPermit: (sentAt: number) => void;
  /** By nonce. */
  readonly #open = new Map<string, Open>();
  /** By `witnessId`. */
  readonly #heardAt = new Map<string, number>();

  constructor(boot: string, ports: WatchdogPorts, onPermit: (sentAt: number) => void) {
    this.#boot = bootDigest(boot);
    this.#ports = ports;
    this.#onPermit = onPermit;
    ports.feederSocket.receive((message) => {
      this.#hear(message);
      return undefined;
    });
  }

  silenceMs(): Map<string, number> {
    const now = this.#ports.clock.monotonic();
    return new Map([...this.#heardAt].map(([id, at]) => [id, now - at]));
  }

  /** `others` are asked only to learn whether they answer. */
  ask(terms: readonly Arming[], others: readonly Witness[]): void {
    const { clock, newId, feederSocket } = this.#ports;
    const round = { sentAt: clock.monotonic(), terms, yes: new Set<string>() };
    const all = [...terms.flatMap(({ witnesses }) => witnesses), ...others];
    const byId = new Map(all.map((witness) => [witnessId(witness), witness]));
    for (const id of this.#heardAt.keys()) if (!byId.has(id)) this.#heardAt.delete(id);
    for (const [nonce, open] of this.#open) if (round.sentAt - open.round.sentAt >= PERMIT_MS) this.#open.delete(nonce);
    for (const witness of byId.values()) {
      const message = question(this.#boot, newId());
      this.#open.set(nonceOf(message), { round, witness, message, checks: 0 });
      feederSocket.send(witness.address, message);
    }
  }

  #hear(message: Buffer): void {
    const signature = readAnswer(message);
    const open = signature && this.#open.get(nonceOf(message));
    if (!open || ++open.checks > CHECKS_PER_QUESTION) return;
    const { round, witness } = open;
    if (!this.#ports.signatures.verify(witness.publicKey, open.message, signature)) return;
    this.#open.delete(nonceOf(message));
    this.#heardAt.set(witnessId(witness), this.#ports.clock.monotonic());
    round.yes.add(witness.publicKey);
    if (isPermit(round)) this.#onPermit(round.sentAt);
  }
}
