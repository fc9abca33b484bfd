import { isReady } from '../../api/node.js';
import { isPodReady } from '../../api/pod.js';
import type { Lab } from '../lab.js';
import type { Machine, MachineEvent } from '../machine/machine.js';
import { WEB_REPLICAS } from './cluster.js';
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

  /** The machine that runs the pod. */
  hostOf(pod: string): Machine {
    const node = this.observer.pods().find(({ metadata }) => metadata.name === pod)?.spec?.nodeName;
    const machine = this.lab.machines.get(node ?? '');
    ensure(machine !== undefined, `pod ${pod} is on no machine`);
    return machine;
  }

  /** Waits for the first sighting of that kind. */
  see(what: Sighting['what'], where: Partial<Pick<Sighting, 'node' | 'pod'>>): Promise<Sighting> {
    const { node, pod } = where;
    const matches = (seen: Sighting): boolean =>
      seen.what === what && (node ?? seen.node) === seen.node && (pod ?? seen.pod) === seen.pod;
    return this.lab.waitFor(`"${what}" of ${pod ?? node ?? 'anything'}`, () => this.sightings.find(matches));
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
      ensure(pods.length === WEB_REPLICAS + 1 && pods.every(isPodReady), 'not all pods are running');
    });
  }
}
