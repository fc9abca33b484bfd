import { isReady } from '../../api/node.js';
import { isPodReady } from '../../api/pod.js';
import type { Lab } from '../lab.js';
import type { Machine, MachineEvent } from '../machine/machine.js';
import { DATABASE_REPLICAS, WEB_REPLICAS } from './cluster.js';
import type { Observer, Sighting } from './observer.js';

export interface Scene {
  readonly title: string;
  readonly story: string;
  /** Gives what was measured, in a sentence. Throws unless the story really happened. */
  play(stage: Stage): Promise<string>;
}

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

export function ensure(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new Error(fault);
}

/** The cluster as one scene sees it: only what has happened since the scene began. */
export class Stage {
  readonly lab: Lab;
  readonly observer: Observer;
  readonly startedAt = Date.now();
  readonly #firstSighting: number;

  constructor(lab: Lab, observer: Observer) {
    this.lab = lab;
    this.observer = observer;
    this.#firstSighting = observer.sightings.length;
  }

  get machines(): Machine[] {
    return [...this.lab.machines.values()];
  }

  get sightings(): Sighting[] {
    return this.observer.sightings.slice(this.#firstSighting);
  }

  /** The machine with the most pods. */
  get busiest(): Machine {
    const load = ({ name }: Machine): number => this.observer.podsOn(name).length;
    return this.machines.reduce((most, machine) => (load(machine) > load(most) ? machine : most));
  }

  /** Waits for the first sighting of that kind on the node. */
  see(what: Sighting['what'], { node }: Pick<Sighting, 'node'>): Promise<Sighting> {
    const matches = (seen: Sighting): boolean => seen.what === what && seen.node === node;
    return this.lab.waitFor(`"${what}" of ${node}`, () => this.sightings.find(matches));
  }

  /** Machines that are not named must have been left alone. */
  ensureMachineEvents(expected: Readonly<Record<string, readonly MachineEvent[]>>): void {
    for (const { name, history } of this.machines) {
      const events = history.filter(({ at }) => at >= this.startedAt).map(({ event }) => event);
      const [seen, wanted] = [events.join(', '), expected[name]?.join(', ') ?? ''];
      ensure(seen === wanted, `${name} went through [${seen}] instead of [${wanted}]`);
    }
  }

  /** Waits until every node is Ready, idle and unmarked, and every pod runs. */
  async untilSettled(): Promise<void> {
    const { nodes, nodeReboots } = this.observer;
    await this.lab.eventually(() => {
      for (const { name } of this.machines) {
        const node = nodes.get(name);
        ensure(node !== undefined && isReady(node), `${name} is not Ready`);
        ensure(!node.spec?.unschedulable && !node.spec?.taints?.length, `${name} is still cordoned or tainted`);
        const status = nodeReboots.get(name)?.status;
        ensure(status?.phase === 'Idle', `${name} is ${status?.phase ?? 'unknown to rekindle'}, not Idle`);
        ensure(status.agent?.bootId === node.status?.nodeInfo?.bootID, `the agent of ${name} has not reported`);
      }
      const pods = this.observer.pods();
      ensure(pods.length === WEB_REPLICAS + DATABASE_REPLICAS && pods.every(isPodReady), 'not all pods are running');
    });
  }
}
