import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { namespaces, pods } from '../../src/api/builtin.js';
import type { Lab } from '../../src/lab/lab.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { podManifest } from '../../src/lab/objects.js';
import type { KubeObject } from '../../src/utils/kube-object.js';
import type { Outlet } from '../support/scripted-fence-agent.js';
import {
  addMachine,
  addOutlet,
  checksum,
  configMaps,
  type Fixture,
  machineValues,
  RECENT_FENCES,
  RESOURCES,
  type Role,
} from './fixture.js';

/** A fixture that has been put into a lab, on a node of its own. */
export interface Loaded {
  readonly fixture: Fixture;
  readonly machine: Machine;
  readonly outlets: Record<string, Outlet>;
  /** The machine's earlier events only brought it to the fixture's state. */
  readonly since: number;
  /** The fields that the API server dropped or changed. */
  readonly lost: string[];
}

type Values = Record<string, string>;

const ROLES = Object.keys(RESOURCES) as Role[];

function resolve<T>(value: T, values: Values, shiftMs: number): T {
  const shift = (time: string) => new Date(Date.parse(`${time}Z`) + shiftMs).toISOString().slice(0, 19);
  const text = JSON.stringify(value)
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g, shift)
    .replace(/\$\{(.+?)\}/g, (_, name: string) => {
      if (values[name] === undefined) throw new Error(`the fixture needs \${${name}}, which has no value`);
      return values[name];
    });
  return JSON.parse(text);
}

function lostFields(wanted: unknown, stored: unknown, path: string): string[] {
  if (typeof wanted !== 'object' || wanted === null) return isDeepStrictEqual(wanted, stored) ? [] : [path];
  return Object.entries(wanted).flatMap(([key, value]) => lostFields(value, stored?.[key], `${path}.${key}`));
}

/** Whatever is down stays so until the test lets it boot. */
async function prepareMachine(lab: Lab, name: string, fixture: Fixture, agentFlags?: string[]): Promise<Machine> {
  const { state, hasAgent, files } = fixture.machine;
  const machine = await addMachine(lab, name, hasAgent, agentFlags);
  if (hasAgent) await machine.agent.kill();
  rmSync(machine.path('state'), { recursive: true, force: true });
  for (const [file, text] of Object.entries(files)) lab.workspace.write(`machines/${name}/${file}`, text);
  machine.holdBoot();
  if (state === 'hung') machine.crash();
  if (state === 'off' || state === 'booting') machine.powerOff();
  if (state === 'booting') machine.powerOn();
  if (fixture.objects.node.status?.conditions?.[0]?.status === 'False') machine.setReady(false);
  return machine;
}

async function storeObjects({ api }: Lab, { objects }: Fixture, values: Values, shiftMs: number): Promise<string[]> {
  const roles = ROLES.filter((role) => objects[role]);
  const lost: string[] = [];
  const stored: Partial<Record<Role, KubeObject>> = {};
  for (const role of roles) {
    const { metadata, ...body } = objects[role]!;
    const draft = resolve(
      { ...body, status: undefined, metadata: { ...metadata, deletionTimestamp: undefined } },
      values,
      shiftMs,
    );
    // The kubelet has made these two.
    const exists = role === 'node' || role === 'nodeLease';
    stored[role] = await (exists
      ? api.patch(RESOURCES[role], draft.metadata, draft)
      : api.create(RESOURCES[role], draft));
    values[`uid of ${role}`] = stored[role].metadata.uid;
    lost.push(...lostFields(draft, stored[role], role));
  }
  // A status may name any of the UIDs.
  for (const role of roles) {
    const { status, metadata } = resolve(objects[role] as KubeObject & { status?: object }, values, shiftMs);
    const written = status && (await api.patch(RESOURCES[role], metadata, { status }, { subresource: 'status' }));
    if (status) lost.push(...lostFields({ status }, written, role));
    if (metadata.deletionTimestamp) await api.delete(RESOURCES[role], metadata);
  }
  return lost;
}

async function store(lab: Lab, machine: Machine, fixture: Fixture): Promise<Loaded> {
  const { name } = machine;
  const values: Values = { ...machineValues(machine), owner: `${process.getuid!()}:${process.getgid!()}` };
  const shiftMs = Math.floor((Date.now() - Date.parse(fixture.capturedAt)) / 1000) * 1000;
  const outlets = Object.entries(fixture.outlets).map(([plug, state]) => {
    const outlet = addOutlet(machine, plug, state);
    outlet.write('power', state.power);
    return [plug, outlet];
  });
  for (const [file, content] of Object.entries(fixture.agentState)) {
    const data = resolve(content.data, values, shiftMs);
    const text = JSON.stringify({ ...content, sha256: checksum(data), data });
    lab.workspace.write(`machines/${name}/state/${file}`, `${text}\n`);
  }
  if (fixture.machine.hasPod) await lab.api.create(pods, podManifest(name, { node: name }));
  const lost = await storeObjects(lab, fixture, values, shiftMs);
  if (fixture.recentFences) {
    await lab.api.patch(configMaps, RECENT_FENCES, {
      data: { [name]: resolve(fixture.recentFences, values, shiftMs) },
    });
  }
  return { fixture, machine, outlets: Object.fromEntries(outlets), since: machine.history.length, lost };
}

export const nodeName = (fixtureName: string) => fixtureName.replace(/[/.]/g, '-');

/** Leaves the lab as if the release had just stopped at each of these moments. No agent runs yet. */
export async function loadFixtures(lab: Lab, fixtures: ReadonlyMap<string, Fixture>, agentFlags?: string[]) {
  const entries = [...fixtures];
  await lab.api.create(configMaps, { metadata: RECENT_FENCES });
  await lab.api.create(namespaces, { metadata: { name: 'medik8s-leases' } });
  // This is the slow part, so it is over before any deadline is set.
  const machines = await Promise.all(
    entries.map(([name, one]) => prepareMachine(lab, nodeName(name), one, agentFlags)),
  );
  // All at once, a request could wait for longer than its time-out on a busy machine.
  const loaded = await pLimit(8).map(
    entries,
    async ([name, one], index) => [name, await store(lab, machines[index]!, one)] as const,
  );
  return new Map(loaded);
}
