import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Lab } from '../../../src/lab/lab.js';
import type { Machine } from '../../../src/lab/machine/machine.js';
import type { Outlet } from '../../support/scripted-fence-agent.js';
import { addOutlet, type Fixture, NAMESPACE, type OutletState, RESOURCES, type Role } from '../fixture.js';
import { snapshot, type Subject, toFile } from './snapshot.js';

export interface Scenario {
  readonly hasAgent?: boolean;
  /** Each becomes a fixture, the first time that it holds. */
  readonly moments: Record<string, (now: Fixture) => unknown>;
  play(stage: Stage): Promise<unknown>;
}

/** One scenario on a node of its own. Its objects have the node's name. */
export class Stage implements Subject {
  readonly outlets = new Map<string, Outlet>();
  readonly name: string;
  readonly hasAgent: boolean;
  readonly #missing: Map<string, (now: Fixture) => unknown>;
  readonly #oneAtATime = pLimit(1);

  constructor(
    readonly lab: Lab,
    readonly machine: Machine,
    scenario: Scenario,
    readonly folder: string,
  ) {
    this.name = machine.name;
    this.hasAgent = scenario.hasAgent ?? false;
    this.#missing = new Map(Object.entries(scenario.moments));
    mkdirSync(folder, { recursive: true });
  }

  get missing(): string[] {
    return [...this.#missing.keys()];
  }

  /** Looks at the node after the write and before any other, which is what a crash at that point would leave. */
  after(write: () => Promise<unknown>): Promise<Fixture> {
    return this.#oneAtATime(async () => {
      await write();
      const now = await snapshot(this);
      for (const [moment, holds] of this.#missing) {
        if (!holds(now)) continue;
        writeFileSync(join(this.folder, `${moment}.yaml`), toFile(now, this.machine));
        this.#missing.delete(moment);
      }
      return now;
    });
  }

  until(what: string, holds: (now: Fixture) => unknown): Promise<Fixture> {
    const look = () => new Promise((resolve) => setTimeout(resolve, 500)).then(() => this.after(async () => {}));
    return this.lab.waitFor(what, look, { until: holds });
  }

  seen(moment: string): Promise<Fixture> {
    return this.until(moment, () => !this.#missing.has(moment));
  }

  outlet(name: string, options?: Partial<OutletState>): Outlet {
    const outlet = addOutlet(this.machine, name, options);
    this.outlets.set(name, outlet);
    return outlet;
  }

  create(role: Role, body: object) {
    return this.after(() => this.lab.api.create(RESOURCES[role], { metadata: this.#ref(role), ...body }));
  }

  patch(role: Role, patch: Record<string, unknown>) {
    return this.after(() => this.lab.api.patch(RESOURCES[role], this.#ref(role), patch));
  }

  delete(role: Role) {
    return this.after(() => this.lab.api.delete(RESOURCES[role], this.#ref(role)));
  }

  #ref(role: Role) {
    return { name: this.name, namespace: RESOURCES[role].namespaced ? NAMESPACE : undefined };
  }
}
