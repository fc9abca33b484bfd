import type { PlantedBug } from './planted-bug.js';

const STATE = 'src/api/watchdog-state.ts';
const WATCHDOG = 'src/agent/watchdog/watchdog.ts';
const ASKER = 'src/agent/watchdog/asker.ts';
const WITNESS = 'src/agent/watchdog/witness.ts';
const ARMING = 'src/decisions/watchdog/arming.ts';

/** Only the seeds of `--watchdog` run this code. */
export const WATCHDOG_BUGS: Readonly<Record<string, PlantedBug>> = {
  'waits-for-two-time-outs': { rule: 'S1', file: STATE, right: '3 * timeoutSeconds', wrong: '2 * timeoutSeconds' },
  'ignores-clock-drift': { rule: 'S1', file: STATE, right: '* SECOND * 1.1', wrong: '* SECOND' },
  'one-refusal-too-few': { rule: 'S1', file: STATE, right: '- needed + 1', wrong: '- needed' },
  'permit-counts-from-the-answer': {
    rule: 'S1',
    file: ASKER,
    right: 'this.#onPermit(round.sentAt)',
    wrong: 'this.#onPermit(this.#ports.clock.monotonic())',
  },
  'takes-any-signature': {
    rule: 'S1',
    file: ASKER,
    right: '!this.#ports.signatures.verify(witness.publicKey, open.message, signature)',
    wrong: 'false',
  },
  'refuses-before-the-flush': {
    rule: 'S1',
    file: WITNESS,
    right: 'await this.#ports.witnessState.save(this.#state);',
    wrong: 'this.#flushed = refused; await this.#ports.witnessState.save(this.#state);',
  },
  'forgets-its-refusals': {
    rule: 'S1',
    file: WITNESS,
    right: 'if (found) return found;',
    wrong: 'if (found) return { ...found, refused: [] };',
  },
  'feeds-past-an-order': { rule: 'Settling', file: WATCHDOG, right: 'this.#feeder?.obeyOrder();', wrong: ';' },
  'disarms-on-sigterm': {
    rule: 'S1',
    file: WATCHDOG,
    right: "this.#stopping.addEventListener('abort', () =>",
    wrong: "this.#stopping.addEventListener('abort', () => this.#feeder?.disarm() ??",
  },
  'fences-the-next-boot': {
    rule: 'S4',
    file: 'src/decisions/fencing/powering-off.ts',
    right: 'isWatchdog && state.switched && hasRebooted(facts)',
    wrong: 'false',
  },
  'needs-every-witness': {
    rule: 'S10',
    file: ARMING,
    right: 'witnesses.length < MAX_WITNESSES ? 1 : 2',
    wrong: 'witnesses.length',
  },
  'asks-only-with-a-watch': {
    rule: 'S10',
    file: WATCHDOG,
    right: 'count % ASK_EVERY_FEEDS === 0',
    wrong: 'count % ASK_EVERY_FEEDS === 0 && !this.#cache.problem',
  },
  'asks-only-once-armed': { rule: 'S10', file: ARMING, right: ', inDoubt?.arming]', wrong: ']' },
  'stops-while-armed': { rule: 'S10', file: WATCHDOG, right: '&& !mustStay', wrong: '' },
  'reboots-while-armed': {
    rule: 'Disarming',
    file: ARMING,
    right: 'status?.order?.bootId === own.bootId',
    wrong: 'false',
    also: [{ file: 'src/agent/agent.ts', right: ' && !this.#isArmed(object, finding)', wrong: '' }],
  },
};
