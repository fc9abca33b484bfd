import { nodes, secrets } from '../../../../src/api/builtin.js';
import { FencingAnnotation, remediations } from '../../../../src/api/fencing-vocabulary.js';
import type { Remediation } from '../../../../src/api/remediation.js';
import { MINUTE, SECOND } from '../../../../src/utils/duration.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { remediationFor, rightPlugs, SECRET } from '../manifests.js';
import { createSecret, type Stage } from '../stage.js';
import type { Machine } from '../world/machine.js';
import type { World } from '../world/world.js';
import { edit, forceDelete, type Incident, type Incidents } from './incident.js';

/** What the API server may go on refusing, though a fence needs it. */
const LASTING = [
  'get leases in kube-node-lease',
  'get leases in kube-node-lease',
  'list pods',
  'delete pods',
  'patch nodes',
  'list volumeattachments',
];

const another = ({ random, machines }: World, name: string): string =>
  random.pick([...machines.keys()].filter((other) => other !== name));

function fenceWithWrongPlug(world: World, node: string): void {
  const other = another(world, node);
  fence(world, node, { ...rightPlugs(world), [node]: other, [other]: node });
}

function fence(world: World, node: string, plugs: Record<string, string> | undefined, more: object = {}): void {
  const { spec, ...draft } = remediationFor(world, node, plugs);
  const { name = '', namespace } = draft.metadata;
  if (!world.store.get(remediations, keyOf({ name, namespace })))
    world.store.create(remediations, { ...draft, spec: spec && { ...spec, ...more } });
}

function toRemediation(change: (world: World, remediation: Remediation, machine: Machine) => void): Incident {
  return ({ world }, machine) => {
    const found = world.store.all(remediations).filter(({ metadata }) => {
      return (metadata.annotations?.[FencingAnnotation.nodeName] ?? metadata.name) === machine.name;
    });
    if (found.length > 0) change(world, world.random.pick(found), machine);
  };
}

function annotate(world: World, { metadata }: Remediation, key: string, value: string | undefined): void {
  edit(world, remediations, metadata, { metadata: { annotations: { [key]: value } } });
}

function sayOff(world: World, remediation: Remediation, { name }: Machine): void {
  annotate(world, remediation, FencingAnnotation.confirmedOff, world.store.get(nodes, name)?.metadata.uid);
}

/** The remediation may come before Kubernetes calls the node unreachable, or after. */
function fenceSoon({ world }: Stage, { name }: Machine): void {
  world.loop.after(
    world.random.pick([0, 5 * SECOND, 45 * SECOND]),
    () => world.isStormy && fence(world, name, rightPlugs(world)),
  );
}

export const FENCES: Incidents = {
  'is cut off, and is to be fenced': (stage, machine) => {
    machine.partition(stage.world.random.between(10, 150) * SECOND);
    fenceSoon(stage, machine);
  },
  // A machine that is suspended under a fence cannot be told from one that the fence has switched off.
  'is suspended or dies, and is to be fenced': (stage, machine) => {
    const isUntouched = !stage.rules.records.all().some((record) => record.machine === machine.name);
    if (stage.world.hasVirtualMachines && isUntouched) machine.suspend();
    machine.hang();
    fenceSoon(stage, machine);
  },
  'is to be fenced': ({ world }, { name }) => fence(world, name, rightPlugs(world)),
};

export const FENCING_INCIDENTS: Incidents = {
  ...FENCES,
  'is to be fenced with the plug of another machine': ({ world }, { name }) => fenceWithWrongPlug(world, name),
  'turns unhealthy with a slow clock, and is to be fenced with the plug of another machine': ({ world }, machine) => {
    machine.skewMs = -world.random.between(1, 10) * MINUTE;
    machine.kubelet.setHealthy(false);
    world.within(5 * SECOND, 15 * SECOND, () => world.isStormy && fenceWithWrongPlug(world, machine.name));
  },
  'reboots unhealthy while its BMC fails, and is to be fenced': ({ world, devices }, machine) => {
    devices.failFor(world.random.between(5, 30) * SECOND);
    if (machine.state !== 'off') machine.boot({ isHealthy: false });
    // So that the boot falls between two attempts.
    fence(world, machine.name, rightPlugs(world), { retrycount: 3, retryinterval: '15s' });
  },
  'is to be fenced with a plug that another node has too': ({ world }, { name }) => {
    const other = another(world, name);
    const plug = world.random.pick([name, other]);
    fence(world, name, { ...rightPlugs(world), [name]: plug, [other]: plug });
  },
  'is to be fenced with options that are the same for all': ({ world }, { name }) => fence(world, name, undefined),
  'has its remediation deleted': toRemediation(({ store }, { metadata }) => store.delete(remediations, metadata)),
  'has its remediation deleted by force': toRemediation((world, { metadata }) =>
    forceDelete(world, remediations, metadata),
  ),
  'has its remediation timed out': toRemediation((world, one) =>
    annotate(world, one, FencingAnnotation.timedOut, 'now'),
  ),
  'has the plug in its remediation changed': toRemediation((world, { metadata, status }, { name }) => {
    const spec = { nodeparameters: { '--plug': { [name]: world.random.pick([...world.machines.keys()]) } } };
    if (status?.fencing?.levels) edit(world, remediations, metadata, { spec });
  }),
  'is switched off by a person, who says so': toRemediation((world, remediation, machine) => {
    machine.switchOff('mains');
    sayOff(world, remediation, machine);
  }),
  'is wrongly said to be off': toRemediation(sayOff),
  'is switched on by a person': (_, machine) => {
    for (const which of machine.switchedOff.keys()) machine.switchOn(which);
  },
  'sees the BMCs fail for a while': ({ world, devices }) => {
    devices.failFor(world.random.between(5, 90) * SECOND);
  },
  'is to be fenced as a fault begins that outlasts the storm': (stage, machine) => {
    const { world, devices } = stage;
    if (world.lastingFault) return;
    fenceSoon(stage, machine);
    if (world.random.chance(0.15)) {
      world.note('the BMCs', 'fail');
      devices.failFor(Infinity);
      world.lastingFault = { keepsPowerOff: true, end: () => devices.mend() };
      return;
    }
    const refusal = { request: world.random.pick(LASTING), status: world.random.pick([403, 500]) };
    world.note('the API', `answers ${refusal.request} with ${refusal.status}`);
    world.refusals.add(refusal);
    world.lastingFault = { keepsPowerOff: false, end: () => world.refusals.delete(refusal) };
  },
  'sees the Secret go for a while': ({ world }) => {
    if (world.store.delete(secrets, SECRET)) world.within(SECOND, 40 * SECOND, () => createSecret(world));
  },
};
