import { systemClock, sleep } from '../../../src/utils/clock.js';
import { MINUTE, SECOND } from '../../../src/utils/duration.js';
import { messageOf } from '../../../src/utils/errors.js';
import { Lab } from '../../../src/lab/lab.js';
import { Random } from '../random.js';
import type { Violation } from '../safety/evidence.js';
import { FOLLOWED } from './audited-changes.js';
import { FAULTS } from './faults.js';
import type { Excuse } from '../safety/excuses.js';
import { Inquest, type Period, type Sighting } from './inquest.js';
import { type MemorySample, sampleMemory } from './memory.js';
import { judgeRecords } from './records.js';
import { buildRig, type Rig } from './rig.js';
import { Users } from './users.js';

interface ChaosPlan {
  /** It fixes the choices. Their timing, and so their effect, differs from run to run. */
  readonly seed: number;
  readonly nodes: number;
  readonly durationMs: number;
  /** Without faults of the operator and the control plane, one replica leads throughout. */
  readonly faults: boolean;
  readonly signal?: AbortSignal;
  readonly tell: (what: string) => void;
}

interface ChaosReport {
  readonly violations: readonly Violation[];
  readonly excuses: ReadonlyMap<Excuse, number>;
  readonly counts: ReadonlyMap<string, number>;
  /** Of the replica that was never killed. */
  readonly memory: readonly MemorySample[];
}

const SETTLING_MS = 10 * MINUTE;

class Chaos {
  readonly #rig: Rig;
  readonly #plan: ChaosPlan;
  readonly #users: Users;
  readonly #counts = new Map<string, number>();
  readonly #sightings: Sighting[] = [];
  readonly #faults: Period[] = [];
  readonly #memory: MemorySample[] = [];

  constructor(rig: Rig, plan: ChaosPlan) {
    this.#rig = rig;
    this.#plan = plan;
    this.#users = new Users(rig, plan.seed);
    for (const machine of rig.machines) {
      const tellUsers = machine.onEvent;
      machine.onEvent = (event) => {
        const { name, bootId, needsReboot: wasDue } = machine;
        this.#sightings.push({ at: Date.now(), machine: name, event, bootId, wasDue });
        this.#count(`machines: ${event}`);
        tellUsers(event);
      };
    }
  }

  async run(): Promise<ChaosReport> {
    const { seed, durationMs } = this.#plan;
    const random = new Random(3 * seed);
    const end = Date.now() + durationMs;
    const repeat = async (pauseMs: () => number, action: () => Promise<unknown>): Promise<void> => {
      const { signal } = this.#rig.lab.workspace;
      while (Date.now() < end) {
        await action();
        await sleep(systemClock, pauseMs(), signal);
        signal.throwIfAborted();
      }
    };
    // Requests fail while the API server is away, and scrapes while the replica is frozen.
    const ignore = (): void => undefined;
    await Promise.all([
      repeat(
        () => random.between(3, 30) * SECOND,
        () => this.#strike(random),
      ),
      repeat(
        () => (45 * SECOND) / Math.max(this.#rig.machines.length, 20),
        () => this.#users.act().then((what) => what && this.#count(what), ignore),
      ),
      repeat(
        () => 4 * SECOND,
        () => this.#users.lookAfter().catch(ignore),
      ),
      repeat(
        () => 5 * SECOND,
        () => sampleMemory(this.#rig.survivor).then((one) => one && this.#memory.push(one), ignore),
      ),
    ]);
    const { violations, excuses } = await this.#judge(await this.#settle());
    return { violations, excuses, counts: this.#counts, memory: this.#memory };
  }

  #count(what: string): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
  }

  async #strike(random: Random): Promise<void> {
    if (!this.#plan.faults) return;
    const [what, fault] = random.pick(Object.entries(FAULTS));
    const from = Date.now();
    this.#plan.tell(what);
    this.#count(what);
    await fault(this.#rig, random);
    this.#faults.push({ from, until: Date.now() });
  }

  /** Gives the cause if the cluster does not come to rest. */
  #settle(): Promise<string | undefined> {
    this.#plan.tell('the faults have stopped');
    let quietLooks = 0;
    const isAtRest = async (): Promise<void> => {
      await sleep(systemClock, 2 * SECOND);
      const busy = await this.#users.lookAfter();
      quietLooks = busy.length > 0 ? 0 : quietLooks + 1;
      if (quietLooks < 3) throw new Error(`still busy: ${busy.join(', ')}`);
    };
    return this.#rig.lab.eventually(isAtRest, { timeoutMs: SETTLING_MS }).then(() => undefined, messageOf);
  }

  async #judge(unrest: string | undefined): Promise<Inquest> {
    const { lab, machines, survivor } = this.#rig;
    const inquest = new Inquest(
      machines.map(({ name }) => name),
      this.#faults,
    );
    const requests = lab.requests();
    inquest.replay(requests, this.#sightings);
    const { marks, searchForSecret } = inquest.rules;
    for (const { name } of machines.filter(({ state }) => state === 'off'))
      inquest.violate('S3', `${name} is still off`);
    if (unrest !== undefined) inquest.violate('Settling', unrest);
    for (const mark of marks.leftovers()) inquest.violate('S6', `${mark} is left`);
    for (const [what, count] of await judgeRecords(this.#rig, inquest)) this.#counts.set(what, count);
    for (const each of [...lab.controllers, ...machines.map(({ agent }) => agent)])
      searchForSecret(`the log of ${each.name}`, each.log());
    if (survivor.pid === undefined)
      inquest.violate('Error', `the controller has ended:\n${survivor.log().slice(-2000)}`);
    else searchForSecret('the metrics', await survivor.metrics());
    this.#counts.set(
      'changes of leader',
      lab.controllers.flatMap((each) => each.log().match(/became the leader/g) ?? []).length,
    );
    this.#counts.set('writes checked', requests.filter(({ reply }) => reply).length);
    return inquest;
  }
}

/** Keeps a real cluster busy while its operator and control plane fail, and then checks the safety rules. */
export async function runChaos(plan: ChaosPlan): Promise<ChaosReport> {
  const lab = await Lab.start({ signal: plan.signal, auditedObjects: FOLLOWED });
  try {
    return await new Chaos(await buildRig(lab, plan.nodes), plan).run();
  } finally {
    await lab.stop();
  }
}
