import { DEFAULT_NAMESPACE, LEADER_LEASE } from '../../../../src/api/install.js';
import type { Controller, Environment } from '../../../../src/controllers/context.js';
import { deviceCheckController } from '../../../../src/controllers/device-checks/controller.js';
import { fencingController } from '../../../../src/controllers/fencing/controller.js';
import type { FencingSettings } from '../../../../src/controllers/fencing/services.js';
import { healthController } from '../../../../src/controllers/health/controller.js';
import { HealthWatch } from '../../../../src/controllers/health/health-watch.js';
import { maintenanceController } from '../../../../src/controllers/maintenance/controller.js';
import { Manager } from '../../../../src/controllers/manager.js';
import { rebootController } from '../../../../src/controllers/reboot/controller.js';
import type { Prometheus } from '../../../../src/controllers/reboot/prometheus.js';
import { recordController } from '../../../../src/controllers/records/controller.js';
import { RecordWriter } from '../../../../src/controllers/records/writer.js';
import { agentDriver } from '../../../../src/fence/agents/driver.js';
import { type ElectionTiming, LeaderElection } from '../../../../src/kube/leader-election.js';
import { childController } from '../../../../src/utils/abort.js';
import { HOUR, SECOND } from '../../../../src/utils/duration.js';
import { Registry } from '../../../../src/utils/metrics.js';
import { MemoryApi } from '../api/memory-api.js';
import type { DeviceAccess } from './devices.js';
import { probeOf } from './ports.js';
import { Process } from './process.js';
import type { World } from './world.js';

export interface ReplicaSetup {
  readonly timing: ElectionTiming;
  /** It runs on the machines that it reboots and fences. */
  readonly inCluster: boolean;
  readonly fencing: (process: Process) => Pick<FencingSettings, 'brakes'> & DeviceAccess;
}

export interface Wiring {
  readonly process: Process;
  readonly api: MemoryApi;
  readonly environment: Environment;
  readonly signal: AbortSignal;
}

export interface Program {
  readonly controllers: readonly Controller[];
  /** What runs in a standby too. */
  readonly background: readonly Promise<void>[];
}

function prometheusOf(process: Process): Prometheus {
  const { world } = process;
  const ask = (blocks: boolean): Promise<string[]> => {
    const { state } = world.prometheus;
    const answer =
      state === 'down' ? ['cannot ask Prometheus'] : state === 'alerting' && blocks ? ['an alert is active'] : [];
    return new Promise((resolve) => process.later(world.random.between(5, 80), () => resolve(answer)));
  };
  return { blockers: () => ask(true), unmet: () => ask(false) };
}

/** One pod of the controller's Deployment: the real manager and leader election, started again whenever they end. */
export class Replica {
  process: Process | undefined;
  registry: Registry | undefined;
  nodeName: string | undefined;
  isLeading = false;
  readonly #world: World;
  readonly #setup: ReplicaSetup;
  #stop = childController();

  constructor(world: World, setup: ReplicaSetup) {
    this.#world = world;
    this.#setup = setup;
  }

  start(): void {
    const world = this.#world;
    const process = new Process(world, world.newId('controller-'), 'controller');
    const hosts = this.#setup.inCluster ? [...world.machines.values()].filter(({ isConnected }) => isConnected) : [];
    const machine = hosts.length > 0 ? world.random.pick(hosts) : undefined;
    world.note(process.name, 'starts', { on: machine?.name, skewMs: process.skewMs });
    machine?.host(process);
    process.onExit = () => {
      world.count('controller restarts');
      this.isLeading = false;
      world.within(100, 20 * SECOND, () => this.start());
    };
    this.process = process;
    this.nodeName = machine?.name;
    this.#stop = childController();
    process.supervise(this.#run(process));
  }

  /** As SIGTERM. */
  terminate(): void {
    const stop = this.#stop;
    this.process?.later(0, () => stop.abort(new Error('stopping')));
  }

  protected assemble({ process, api, environment, signal }: Wiring): Program {
    const world = this.#world;
    const { clock, log } = process;
    const { agents, identify, brakes } = this.#setup.fencing(process);
    const devices = { driver: agentDriver(agents, { clock, maxProcesses: 24, identify }), allowedOptions: [] };
    const watch = new HealthWatch({ api, clock, log, probe: probeOf(world, process) });
    const watching = world.hasHealth ? [watch.run(signal)] : [];
    const records = new RecordWriter(api, environment);
    const background = [...watching, records.run(signal)];
    const controllers = [
      rebootController(environment, { kuredDaemonSet: 'default/kured', prometheus: prometheusOf(process), records }),
      fencingController(environment, { ...devices, brakes, watch, records }),
      recordController(environment, { writer: records, limits: { retentionMs: 0, maxRecords: 0 } }),
      ...(world.hasHealth ? [healthController(environment, { ...devices, watch })] : []),
      ...(world.hasMaintenance ? [maintenanceController(environment)] : []),
      deviceCheckController(environment, { ...devices, deviceCheckIntervalMs: HOUR }),
    ];
    return { controllers, background };
  }

  async #run(process: Process): Promise<void> {
    const { nodeName } = this;
    const world = this.#world;
    const { clock, log, name: identity } = process;
    const api = new MemoryApi(process);
    const registry = (this.registry = new Registry());
    const newId = (): string => world.newId('id');
    const environment = { clock, log, registry, newId, namespace: DEFAULT_NAMESPACE, nodeName, dryRun: false };
    const { controllers, background } = this.assemble({ process, api, environment, signal: this.#stop.signal });
    const manager = new Manager(api, environment, controllers);
    const lease = { namespace: DEFAULT_NAMESPACE, name: LEADER_LEASE };
    const election = new LeaderElection({ ...this.#setup.timing, api, clock, log, lease, identity, place: nodeName });
    await election.run(this.#stop.signal, async (term) => {
      world.count('terms');
      world.termBeganAt = world.now;
      this.isLeading = true;
      await manager.lead(term);
      this.isLeading = false;
    });
    await manager.finish();
    await Promise.all(background);
  }
}
