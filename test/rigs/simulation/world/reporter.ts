import { nodes } from '../../../../src/api/builtin.js';
import type { RepairType } from '../../../../src/api/node-health.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { toSecondTimestamp } from '../../../../src/utils/timestamp.js';
import type { Computer } from './computer.js';

export const SICK = 'Sick';

/** Each also cures what the ones before it do. */
const CURES = ['Restart', 'Reboot', 'Fence', 'a person'] as const;
const TICK_MS = 5 * SECOND;
const REPEAT_MS = 40 * SECOND;

/** A machine's illness, and the program that reports it as a condition of the Node. */
export class Reporter {
  /** Unset while the machine is well. */
  #cure: (typeof CURES)[number] | undefined;
  #isTicking = false;
  #writtenAt = -Infinity;
  isSilent = false;
  readonly #machine: Computer;

  constructor(machine: Computer) {
    this.#machine = machine;
  }

  fallIll(): void {
    const { world, name } = this.#machine;
    this.#cure = world.random.pick(CURES);
    world.note(name, `is ill until ${this.#cure}`);
    if (!this.#isTicking) this.#tick();
  }

  treat(by: RepairType | 'a person'): void {
    if (this.#cure && CURES.indexOf(by) >= CURES.indexOf(this.#cure)) this.#cure = undefined;
  }

  #tick(): void {
    const { world, name, isConnected, skewMs } = this.#machine;
    const old = world.store.get(nodes, name)?.status?.conditions;
    const status = this.#cure ? 'True' : 'False';
    const isNews = (old?.find(({ type }) => type === SICK)?.status ?? 'False') !== status;
    this.#isTicking = isNews || this.#cure !== undefined;
    if (this.#isTicking) world.loop.after(TICK_MS, () => this.#tick());
    if (!old || !isConnected || this.isSilent || !(isNews || world.now >= this.#writtenAt + REPEAT_MS)) return;
    this.#writtenAt = world.now;
    const condition = { type: SICK, status, lastHeartbeatTime: toSecondTimestamp(world.now + skewMs) };
    const conditions = [...old.filter(({ type }) => type !== SICK), condition];
    world.store.patchStatus(nodes, { name }, { status: { conditions } });
  }
}
