import { nodes } from '../../../../src/api/builtin.js';
import { FencingAnnotation, remediations } from '../../../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../../src/api/install.js';
import { maintenanceRequests } from '../../../../src/api/maintenance-vocabulary.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import { leases } from '../../../../src/kube/lease.js';
import { MINUTE, SECOND } from '../../../../src/utils/duration.js';
import type { MergePatch } from '../../../../src/utils/merge-patch.js';
import { stopApiServer, toLeader } from '../incidents/cluster.js';
import { edit, forceDelete } from '../incidents/incident.js';
import { podsOn } from '../world/kubelet.js';
import { addPod } from '../world/workloads.js';
import { type GuardedMachine, ZONE, ZONES } from './machine.js';
import { fenceSpec, type Stage } from './stage.js';

type Incident = (stage: Stage, machine: GuardedMachine) => void;

/** By what the trace calls them. */
export type Incidents = Readonly<Record<string, Incident>>;

const SLICE_MS = 5 * SECOND;
/** Longer than a permit and any time-out together. */
const LONG_OUTAGE_MS = 45 * SECOND;

/** Renews a fault again and again, so that a repair can end it. Most would outlast a fence. */
function lasting({ world }: Stage, strike: (durationMs: number) => void): void {
  const { random } = world;
  const end = world.now + (random.chance(0.6) ? 5 * MINUTE : random.between(SECOND, 50 * SECOND));
  const renew = (): void => {
    if (world.isRepaired || world.now >= end) return;
    strike(Math.min(SLICE_MS + 1, end - world.now));
    world.loop.after(SLICE_MS, renew);
  };
  renew();
}

/** The machine and some others lose touch with the rest. */
function split(loses: 'the API server' | 'only the rest'): Incident {
  return (stage, machine) => {
    const { world, machines, network } = stage;
    const group = [...machines.values()].filter((other) => other === machine || world.random.chance(0.4));
    const rest = [...machines.values()].filter((other) => !group.includes(other));
    world.note(machine.name, `is with ${group.map(({ name }) => name).join()}`);
    lasting(stage, (durationMs) => {
      for (const one of group) {
        if (loses === 'the API server') one.loseApi(durationMs);
        for (const { name } of rest) network.cut(one.name, name, durationMs);
        for (const { name } of rest) network.cut(name, one.name, durationMs);
      }
    });
  };
}

function wipe(status: MergePatch): Incident {
  return ({ world: { store } }, { name }) => {
    if (store.get(nodeReboots, name)?.status) store.patchStatus(nodeReboots, { name }, { status });
  };
}

function outage(stage: Stage, durationMs: number): void {
  const { world, machines } = stage;
  const armed = [...machines.values()].filter(({ timer }) => timer.isRunning).map((one) => [one, one.bootId] as const);
  stopApiServer(stage, durationMs, { keepsWatches: world.random.chance(0.3) });
  if (durationMs < LONG_OUTAGE_MS) return;
  world.loop.after(durationMs - 1, () => {
    const isAlive = ([{ bootId, timer }, before]: (typeof armed)[number]): boolean =>
      bootId === before && timer.isRunning;
    if (!armed.some(isAlive)) return;
    world.count(`outages survived: ${durationMs < 10 * MINUTE ? 'over 45 s' : 'ten minutes'}`);
  });
}

/** A release can be seen only on a node that has a pod. */
export function givePod({ world }: Stage, { name }: GuardedMachine): void {
  if (world.store.get(nodes, name) && podsOn(world, name).length === 0) addPod(world, 'db', name);
}

export function fence(stage: Stage, machine: GuardedMachine, more: object = {}): void {
  const { world } = stage;
  const annotations = { [FencingAnnotation.nodeName]: machine.name };
  const metadata = { namespace: DEFAULT_NAMESPACE, name: world.newId('fence'), annotations };
  givePod(stage, machine);
  world.store.create(remediations, { metadata, spec: { ...fenceSpec(world), ...more } });
}

export const OUTAGES: Incidents = {
  'sees the API server go down': (stage) => {
    const { random } = stage.world;
    const usualMs = random.chance(0.25) ? random.between(10, 20 * SECOND) : LONG_OUTAGE_MS;
    outage(stage, random.chance(0.005) ? 10 * MINUTE : usualMs);
  },
};

/** None of these may reset a machine, with or without the API server. */
export const CHANGES: Incidents = {
  'gets a new agent': (_, machine) => machine.upgrade(),
  'gets a new agent, as all do in turn': ({ world, machines }) => {
    let delayMs = 0;
    for (const machine of machines.values()) {
      world.loop.after(delayMs, () => world.isStormy && machine.isConnected && machine.upgrade());
      delayMs += world.random.between(SECOND, 8 * SECOND);
    }
  },
  'sees the zones change': ({ world, machines }) => {
    for (const name of machines.keys())
      edit(world, nodes, { name }, { metadata: { labels: { [ZONE]: world.random.pick(ZONES) } } });
  },
  'has its status wiped': wipe({ agent: null, watchdog: null }),
  'has its order and witnesses wiped': wipe({ watchdog: null }),
  'has its NodeReboot deleted': ({ world }, { name }) => forceDelete(world, nodeReboots, { name }),
};

export const PLANNED: Incidents = {
  'is asked to reboot': ({ world }, { name }) =>
    edit(world, nodeReboots, { name }, { spec: { request: { id: world.newId('request') } } }),
  'is wanted for maintenance': ({ world }, { name }) =>
    world.store.create(maintenanceRequests, {
      metadata: { name: world.newId('maintenance') },
      spec: { nodeName: name },
    }),
};

export const LEADER_FAULTS: Incidents = {
  'sees the leader killed': toLeader(({ process }) => process?.crash()),
  'sees the leader frozen': toLeader(({ process }) => process?.freeze()),
  'sees the leader stopped': toLeader((replica) => replica.terminate()),
  'sees the leader cut off': toLeader(({ process }) => process?.cutOff(process.world.random.between(1, 30) * SECOND)),
};

const loseApi: Incident = (stage, machine) => lasting(stage, (durationMs) => machine.loseApi(durationMs));
const cutOff: Incident = (stage, machine) => lasting(stage, (durationMs) => machine.partition(durationMs));

/** What makes a node fall silent. */
export const DEATHS: Incidents = {
  hangs: (_, machine) => machine.hang(),
  'loses its power': (_, machine) => machine.switchOff('mains'),
  'loses its kubelet': (_, machine) => machine.kubelet.stop(),
  'is cut off': cutOff,
  'is cut off with a group': split('the API server'),
  'loses only the API server': loseApi,
};

function thenFence(death: Incident): Incident {
  return (stage, machine) => {
    death(stage, machine);
    stage.world.within(0, stage.world.random.pick([0, 2, 15]) * SECOND, () => fence(stage, machine));
  };
}

/** The hardest case: the node hears of no order, and gets permits up to the last refusal. */
export const BLIND_FENCE: Incidents = { 'loses only the API server, and is to be fenced': thenFence(loseApi) };

export const FENCES: Incidents = {
  'is to be fenced': fence,
  'reboots, is cut off as soon as its kubelet is back, and is to be fenced': (stage, machine) => {
    const { world } = stage;
    if (machine.state !== 'off') machine.boot();
    const forget = world.store.listen(leases, ({ metadata }) => {
      if (metadata.name !== machine.name) return;
      forget();
      world.within(1, SECOND, () => world.isStormy && thenFence(cutOff)(stage, machine));
    });
  },
  ...Object.fromEntries(
    Object.entries(DEATHS).map(([what, death]) => [`${what}, and is to be fenced`, thenFence(death)]),
  ),
};

/** What can make a witness forget. */
export const AMNESIA: Incidents = {
  'has a power cut, and comes back without the API server': (stage, machine) => {
    if (machine.state !== 'off') machine.boot();
    loseApi(stage, machine);
  },
  'has its agent killed, and then a power cut': (stage, machine) => {
    machine.agent?.crash();
    stage.world.within(0, 3 * SECOND, () => machine.state !== 'off' && machine.boot());
  },
  'has its state damaged or lost': ({ world }, machine) => {
    machine.disk.spoil(world.random.maybe(0.5, 'damaged'));
    world.count('disks: damaged or lost');
    machine.agent?.crash();
  },
};

export const FAULTS: Incidents = {
  ...AMNESIA,
  hangs: (_, machine) => machine.hang(),
  'reboots by itself': (_, machine) => machine.state !== 'off' && machine.boot(),
  'is cut off for a moment': ({ world }, machine) => machine.partition(world.random.between(1, 35) * SECOND),
  'loses the API server': loseApi,
  'is cut off with a group': split('the API server'),
  'is cut off with a group that keeps the API server': split('only the rest'),
  'is not heard by some others': (stage, { name }) => {
    const deaf = [...stage.machines.keys()].filter(() => stage.world.random.chance(0.6));
    lasting(stage, (durationMs) => deaf.forEach((other) => stage.network.cut(name, other, durationMs)));
  },
  'has its agent killed': (_, machine) => machine.agent?.crash(),
  'has its agent frozen': (_, machine) => machine.thread?.freeze(),
  'has a full disk': (stage, { disk }) =>
    lasting(stage, (durationMs) => (disk.fullUntil = stage.world.now + durationMs)),
  'has its Node deleted, and registers again': ({ world }, machine) => {
    world.store.delete(nodes, { name: machine.name });
    machine.kubelet.stop();
    world.within(
      1,
      10 * SECOND,
      () => machine.state === 'running' && !machine.isShuttingDown && machine.kubelet.start(true),
    );
  },
  'sees the remediations deleted': ({ world: { store } }) => {
    for (const { metadata } of store.all(remediations)) store.delete(remediations, metadata);
  },
};
