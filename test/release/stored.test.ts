import { beforeAll, describe, expect, it } from '@jest/globals';
import { secrets } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import type { HistoryEntry, NodeReboot } from '../../src/api/node-reboot.js';
import type { Remediation, RemediationTemplate } from '../../src/api/remediation.js';
import { list } from '../../src/kube/list.js';
import type { Lab } from '../../src/lab/lab.js';
import type { MachineEvent } from '../../src/lab/machine/machine.js';
import { consistently, useLab } from '../e2e/support/lab.js';
import { type End, endOf } from './ends.js';
import {
  addFenceAgents,
  configMaps,
  CONTROLLER_FLAGS,
  NAMESPACE as namespace,
  openGates,
  readFixtures,
  RECENT_FENCES,
  releases,
  RESOURCES,
  restartsOf,
} from './fixture.js';
import { type Loaded, loadFixtures } from './load.js';

/** Long enough for a controller or an agent that is about to do something wrong to do it. */
const QUIET_MS = 3000;
/** Only the new agents allow it, so a report that names it is not the fixture's own. */
const NEW_UNIT = 'upgraded.service';
const PATIENCE = { timeoutMs: 150_000, details: () => '' };

/** One fixture on its way to its end. It plays the people and the hardware, and looks only at what they can see. */
class Replay {
  readonly name: string;

  constructor(
    readonly lab: Lab,
    readonly loaded: Loaded,
    readonly end: End,
  ) {
    this.name = loaded.machine.name;
  }

  async run(): Promise<void> {
    const { fixture, machine, lost } = this.loaded;
    const { hasAgent, state } = fixture.machine;
    expect(lost).toEqual([]);
    if (hasAgent && state === 'running') machine.agent.launch();
    if (this.end.waitsFor) await this.#stepIn();
    if (hasAgent) await this.#finishReboot();
    else if (fixture.objects.template) await this.#checkDevices();
    else await this.#finishFence();
    await this.#eventually(() => this.#expectEnd());
    await consistently(() => this.#expectEnd(), QUIET_MS);
    this.#expectOrder();
    if (this.loaded.fixture.recentFences && !hasAgent) await this.#expectStillCounted();
  }

  #eventually<T>(check: () => T | Promise<T>): Promise<T> {
    return this.lab.eventually(async () => {
      try {
        return await check();
      } catch (error) {
        // All the fixtures poll at once.
        await new Promise((resolve) => setTimeout(resolve, 750));
        const stored = [(await this.#remediation())?.status, (await this.#nodeReboot())?.status];
        throw new Error(`${(error as Error).message}\nStored: ${JSON.stringify(stored)}`, { cause: error });
      }
    }, PATIENCE);
  }

  #remediation = () => this.lab.api.get<Remediation>(RESOURCES.remediation, { namespace, name: this.name });
  #nodeReboot = () => this.lab.api.get<NodeReboot>(RESOURCES.nodeReboot, { name: this.name });

  async #waitsFor(): Promise<(string | undefined)[]> {
    const waiting = findCondition((await this.#remediation())?.status?.conditions, 'Waiting');
    const causes = (await this.#nodeReboot())?.status?.waitingFor ?? [];
    return [waiting?.reason, ...causes.map(({ reason }) => reason)];
  }

  async #command(...args: string[]): Promise<void> {
    expect(await this.lab.rekindle(args)).toMatchObject({ code: 0 });
  }

  async #stepIn(): Promise<void> {
    const { lab, name } = this;
    const { machine, since, fixture } = this.loaded;
    const staysPut = async (reason: string) => {
      await this.#eventually(async () => expect(await this.#waitsFor()).toContain(reason));
      const done = () => [machine.events().slice(since), restartsOf(machine)];
      await consistently(() => expect(done()).toEqual([[], 0]), QUIET_MS);
    };
    if (fixture.machine.hasAgent) await this.#untilReported();
    const reason = this.end.waitsFor!;
    await staysPut(reason);
    if (reason === 'SecretUnavailable') await lab.api.create(secrets, { metadata: { namespace, name }, data: {} });
    if (reason === 'NodeFenceLimit') await lab.api.patch(configMaps, RECENT_FENCES, { data: { [name]: null } });
    if (reason === 'Held') await this.#command('release', name);
    if (reason === 'Failed') await this.#command('unlock', name).then(() => staysPut('Halted'));
    if (fixture.objects.policy?.spec?.maxFailures === 1) await this.#command('resume', name);
  }

  async #untilReported(): Promise<void> {
    await this.#eventually(async () => {
      expect((await this.#nodeReboot())?.status?.agent?.allowedUnits).toContain(NEW_UNIT);
    });
  }

  async #finishReboot(): Promise<void> {
    const { fixture, machine, since } = this.loaded;
    const { state, events } = fixture.machine;
    if (state === 'running' && events.at(-1) === 'reboot-command' && !this.end.waitsFor) {
      // The new agent starts on a machine that is slow to go down.
      await this.#untilReported();
      await consistently(() => expect(machine.events().slice(since)).toEqual([]), QUIET_MS);
      machine.powerOff();
      machine.powerOn();
    }
    machine.releaseBoot();
    await this.#untilReported();
    const earlier = fixture.objects.nodeReboot?.status?.history ?? [];
    await this.#eventually(async () => {
      await openGates(this.lab, this.name);
      const { phase, history, agent } = (await this.#nodeReboot())?.status ?? {};
      expect([phase, agent?.due, agent?.bootId]).toEqual(['Idle', false, machine.bootId]);
      const work = history?.filter(({ type }) => type !== 'Fence');
      expect(work?.at(-1)?.outcome).toBe('Succeeded');
      const gist = ({ type, outcome, reason }: HistoryEntry) => ({ type, outcome, reason });
      expect(history?.map(gist)).toEqual(expect.arrayContaining(earlier.map(gist)));
    });
  }

  async #finishFence(): Promise<void> {
    const { fixture, machine } = this.loaded;
    const stored = fixture.objects.remediation;
    if (stored && !stored.metadata.deletionTimestamp) {
      const status = async () => (await this.#remediation())?.status;
      await this.#eventually(async () => {
        expect(findCondition((await status())?.conditions, 'Succeeded')?.status).toBe(this.end.succeeded);
      });
      // Only now, because nothing is released after a new boot.
      machine.releaseBoot();
      await this.#eventually(async () => expect((await status())?.fencing?.phase).toBe('Finished'));
      // A deletion would hide a fence that is started again.
      await consistently(() => expect(this.#switches()).toEqual(this.end.switches ?? {}), QUIET_MS);
    }
    machine.releaseBoot();
    await this.lab.api.delete(RESOURCES.remediation, { namespace, name: this.name });
  }

  async #checkDevices(): Promise<void> {
    const ref = { namespace, name: this.name };
    const annotations = { 'rekindle.dev/check-request': 'after-the-upgrade' };
    await this.lab.api.patch(RESOURCES.template, ref, { metadata: { annotations } });
    await this.#eventually(async () => {
      const template = await this.lab.api.get<RemediationTemplate>(RESOURCES.template, ref);
      const report = { result: 'On', fallbacks: { 'fallbacks[0].devices[0]': { result: 'Unreachable' } } };
      const check = { request: 'after-the-upgrade', nodes: { [this.name]: report } };
      expect(template?.status?.deviceCheck).toMatchObject(check);
    });
  }

  #switches(): Record<string, string[]> {
    const { fixture, outlets } = this.loaded;
    const all = Object.entries(outlets).map(
      ([plug, { switches }]) => [plug, [...fixture.outlets[plug]!.switches, ...switches]] as const,
    );
    return Object.fromEntries(all.filter(([, switches]) => switches.length > 0));
  }

  async #expectEnd(): Promise<void> {
    const { lab, name, end } = this;
    const { fixture, machine, since } = this.loaded;
    const events = [...fixture.machine.events, ...machine.events().slice(since)];
    const count = (wanted: MachineEvent) => events.filter((event) => event === wanted).length;
    const { metadata, spec } = await lab.node(name);
    const theLabs = /^(pool$|kubernetes\.io\/|volumes\.)/;
    const added = (map: object = {}) => Object.entries(map).filter(([key]) => !theLabs.test(key));
    const remediations = await list(lab.api, RESOURCES.remediation);
    expect({
      switches: this.#switches(),
      machine: machine.state,
      boots: count('boot'),
      rebootCommands: count('reboot-command'),
      restarts: fixture.machine.restarts + restartsOf(machine),
      hasPod: (await lab.podsOn(name)).length > 0,
      labels: Object.fromEntries(added(metadata.labels)),
      annotations: added(metadata.annotations).map(([key]) => key),
      spec,
      lease: await lab.api.get(RESOURCES.medik8sLease, { namespace: 'medik8s-leases', name: `node-${name}` }),
      finalizers: (await this.#nodeReboot())?.metadata.finalizers,
      remediations: remediations.filter((one) => one.status?.fencing?.nodeName === name),
    }).toEqual({
      switches: end.switches ?? {},
      machine: end.machine,
      boots: end.boots,
      rebootCommands: end.rebootCommands ?? 0,
      restarts: end.restarts ?? 0,
      hasPod: end.pod === 'stays',
      labels: end.labels ?? {},
      annotations: end.annotations ?? [],
      spec: {},
      remediations: [],
    });
  }

  /** By the API server's audit log: a pod is deleted only while its machine is down, or evicted before the reboot. */
  #expectOrder(): void {
    const { fixture, machine, since } = this.loaded;
    if (!fixture.machine.hasPod) return;
    const writes = this.lab
      .requests()
      .filter(
        ({ resource, name, verb }) => resource.startsWith('pods') && name === this.name && /delete|create/.test(verb),
      );
    const kinds = { stays: [], released: ['pods'], evicted: ['pods/eviction'] };
    expect([...new Set(writes.map(({ resource }) => resource))]).toEqual(kinds[this.end.pod]);
    const history = machine.history.filter(({ at }) => at <= (writes[0]?.at ?? 0));
    const before = history.map(({ event }) => event);
    if (this.end.pod === 'evicted') expect(before.slice(since)).toEqual([]);
    // A fabric device leaves the machine as it is.
    if (this.end.pod !== 'released' || this.end.machine === 'hung') return;
    const wasCycled = fixture.objects.remediation?.spec?.sharedparameters?.['--method'] === 'cycle';
    expect(before.at(-1)).toBe(wasCycled ? 'power-on' : 'power-off');
  }

  /** The controller allows one fence of a node in an hour. */
  async #expectStillCounted(): Promise<void> {
    const [{ plug }] = Object.values(this.loaded.outlets);
    const spec = { agent: 'fence_script', nodeparameters: { '--plug': { [this.name]: plug } } };
    await this.lab.api.create(RESOURCES.remediation, { metadata: { namespace, name: this.name }, spec });
    await this.#eventually(async () => expect(await this.#waitsFor()).toContain('NodeFenceLimit'));
  }
}

describe.each(releases())('what %s stored', (release) => {
  const lab = useLab({ workloads: false });
  const fixtures = readFixtures(release);
  const replays = new Map<string, Promise<void>>();

  // All go on at once, as they would after an upgrade. jest would run only ten at a time.
  beforeAll(async () => {
    addFenceAgents(lab);
    const loaded = await loadFixtures(lab, fixtures, ['--allow-unit', NEW_UNIT]);
    await lab.startController({ args: CONTROLLER_FLAGS });
    for (const [name, one] of loaded) {
      const replay = new Replay(lab, one, endOf(name)).run();
      replay.catch(() => undefined);
      replays.set(name, replay);
    }
  }, 300_000);

  it.each([...fixtures.keys()])('%s is carried on to its end', (name) => replays.get(name)!, 400_000);
});
