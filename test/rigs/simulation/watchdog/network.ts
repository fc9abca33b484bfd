import { answer, readAnswer } from '../../../../src/agent/watchdog/messages.js';
import type { Datagrams, Receiver } from '../../../../src/agent/watchdog/ports.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Computer } from '../world/computer.js';
import type { Process } from '../world/process.js';
import { NO_HAZARDS, type Site } from './site.js';

/** An agent's two sockets. */
export interface Station {
  readonly address: string;
  readonly machine: Computer;
  readonly process: Process;
  /** It has no key yet, because its disk is slow or failing. */
  readonly awaitsDisk: boolean;
  /** By address: until when a question to it, or its answer, was lost or held up. */
  readonly missed: Map<string, number>;
  /** When it sent the last question that a witness has answered. */
  answeredAt: number;
  onQuestion?: Receiver;
  onAnswer?: Receiver;
}

interface Question {
  readonly asker: Station;
  readonly address: string;
  readonly message: Buffer;
}

/** UDP between the agents. */
export class Network {
  readonly stations = new Map<string, Station>();
  readonly #site: Site;
  /** By the names of sender and receiver. */
  readonly #cuts = new Map<string, number>();
  #lastCutEndsAt = 0;
  /** What an eavesdropper has kept, by the address that was asked and the node that asked. */
  readonly #overheard = new Map<string, Buffer>();

  constructor(site: Site) {
    this.#site = site;
  }

  /** In one direction. */
  cut(from: string, to: string, durationMs: number): void {
    const [link, until] = [`${from} ${to}`, this.#site.now + durationMs];
    this.#cuts.set(link, Math.max(until, this.#cuts.get(link) ?? 0));
    this.#lastCutEndsAt = Math.max(this.#lastCutEndsAt, until);
  }

  socketsOf(station: Station): { witnessSocket: Datagrams; feederSocket: Datagrams } {
    this.stations.set(station.address, station);
    let outbox: Question[] = [];
    // A round of questions with its answers is one step, unless something holds a message up.
    const flush = (): void => {
      const questions = outbox;
      outbox = [];
      for (const question of questions) this.#ask(question);
    };
    const send = (address: string, message: Buffer): void => {
      if (outbox.push({ asker: station, address, message }) === 1) station.process.later(1, flush);
    };
    return {
      witnessSocket: { send, receive: (receiver) => (station.onQuestion = receiver) },
      feederSocket: { send, receive: (receiver) => (station.onAnswer = receiver) },
    };
  }

  #ask(question: Question): void {
    const { asker, address, message } = question;
    const { now, random, hazards } = this.#site;
    const witness = this.stations.get(address);
    if (random.chance(hazards.falseDatagrams)) this.#forge(question);
    if (!witness?.process.isAlive || witness.awaitsDisk) asker.missed.set(address, now);
    if (!witness) return;
    this.#carry(question, asker, witness, () => {
      const reply = witness.onQuestion?.(message, asker.address);
      if (!reply) return;
      if (hazards.falseDatagrams > 0) this.#overheard.set(`${address} ${asker.machine.name}`, reply);
      this.#carry(question, witness, asker, () => {
        asker.answeredAt = Math.max(asker.answeredAt, now);
        asker.onAnswer?.(reply, address);
      });
    });
  }

  #isCut({ machine: from }: Station, { machine: to }: Station): boolean {
    const { now } = this.#site;
    if (!from.isOnNetwork || !to.isOnNetwork) return true;
    return now < this.#lastCutEndsAt && now < (this.#cuts.get(`${from.name} ${to.name}`) ?? 0);
  }

  #carry({ asker, address }: Question, from: Station, to: Station, deliver: () => void): void {
    const site = this.#site;
    const { now, random, hazards } = site;
    const { process } = to;
    if (this.#isCut(from, to) || random.chance(hazards.lostDatagrams)) {
      asker.missed.set(address, now);
      return;
    }
    const isLate = from !== asker && random.chance(hazards.lateDatagrams);
    if (isLate || now < process.frozenUntil) {
      asker.missed.set(address, now);
      process.later(isLate ? random.between(100, 25 * SECOND) : 0, deliver);
    } else if (process.isAlive) deliver();
    if (hazards !== NO_HAZARDS && random.chance(hazards.falseDatagrams / 4)) {
      site.count('datagrams: duplicated');
      process.later(random.between(1, 25 * SECOND), deliver);
    }
  }

  /** It arrives before the true answer, and also where no true one would. */
  #forge({ asker, address, message }: Question): void {
    const site = this.#site;
    const old = this.#overheard.get(`${address} ${asker.machine.name}`);
    const how = old ? site.random.pick(['replayed', 'with an old signature', 'forged']) : 'forged';
    const signature = (how !== 'forged' && old && readAnswer(old)) || site.notary.signer('a stranger')(message);
    site.count(`datagrams: ${how}`);
    asker.onAnswer?.(how === 'replayed' && old ? old : answer(message, signature), address);
  }
}
