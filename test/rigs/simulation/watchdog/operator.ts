import { fencingController } from '../../../../src/controllers/fencing/controller.js';
import { healthController } from '../../../../src/controllers/health/controller.js';
import { HealthWatch } from '../../../../src/controllers/health/health-watch.js';
import { maintenanceController } from '../../../../src/controllers/maintenance/controller.js';
import { rebootController } from '../../../../src/controllers/reboot/controller.js';
import { watchdogCluster } from '../../../../src/controllers/watchdog/cluster.js';
import { watchdogController } from '../../../../src/controllers/watchdog/controller.js';
import { agentDriver } from '../../../../src/fence/agents/driver.js';
import type { AgentRun } from '../../../../src/fence/agents/runner.js';
import { withBuiltInDrivers } from '../../../../src/fence/built-in.js';
import { HOUR, SECOND } from '../../../../src/utils/duration.js';
import { METADATA } from '../world/devices.js';
import { probeOf } from '../world/ports.js';
import type { Process } from '../world/process.js';
import { type Program, Replica, type ReplicaSetup, type Wiring } from '../world/replica.js';
import { ZONE } from './machine.js';
import type { Site } from './site.js';

/** The controllers that a seed needs, besides that of the witnesses. */
export type Part = 'fencing' | 'reboots' | 'maintenance' | 'health';

const NO_ROUTE: AgentRun = { end: 'exited', code: 1, output: 'Failed: no route to host\n' };

/** No BMC ever answers. */
function deadDevices(process: Process): ReturnType<ReplicaSetup['fencing']> {
  const { random } = process.world;
  return {
    brakes: { maxConcurrent: 0, maxPerNode: 0, perNodePeriodMs: HOUR },
    agents: {
      metadata: () => Promise.resolve(METADATA),
      run: () => new Promise((resolve) => process.later(random.between(50, 2 * SECOND), () => resolve(NO_ROUTE))),
    },
    identify: () => Promise.resolve({ kind: 'Unsupported' }),
  };
}

/** A replica with the watchdog's controller and driver, and as little else as will do. */
export class Operator extends Replica {
  readonly #site: Site;
  readonly #parts: readonly Part[];

  constructor(site: Site, setup: Omit<ReplicaSetup, 'fencing'>, parts: readonly Part[]) {
    super(site, { ...setup, fencing: deadDevices });
    this.#site = site;
    this.#parts = parts;
  }

  protected override assemble({ process, api, environment, signal }: Wiring): Program {
    process.rate = this.#site.clockRate('fast');
    const { clock, log, newId } = environment;
    const { agents, identify, brakes } = deadDevices(process);
    const installed = agentDriver(agents, { clock, maxProcesses: 24, identify });
    const driver = withBuiltInDrivers(installed, { clock, newId, cluster: watchdogCluster(api) });
    const devices = { driver, allowedOptions: [] };
    const watch = new HealthWatch({ api, clock, log, probe: probeOf(this.#site, process) });
    const makers = {
      fencing: () => fencingController(environment, { ...devices, brakes, watch }),
      reboots: () => rebootController(environment, { kuredDaemonSet: '' }),
      maintenance: () => maintenanceController(environment),
      health: () => healthController(environment, { ...devices, watch }),
    };
    return {
      controllers: [watchdogController(environment, { topologyKey: ZONE }), ...this.#parts.map((one) => makers[one]())],
      background: this.#parts.includes('health') ? [watch.run(signal)] : [],
    };
  }
}
