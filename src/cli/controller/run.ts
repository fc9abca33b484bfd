import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { DEFAULT_NAMESPACE, LEADER_LEASE } from '../../api/install.js';
import { agentController } from '../../controllers/agents/controller.js';
import type { Controller, Environment } from '../../controllers/context.js';
import { deviceCheckController } from '../../controllers/device-checks/controller.js';
import { fencingController } from '../../controllers/fencing/controller.js';
import { healthController } from '../../controllers/health/controller.js';
import { HealthWatch } from '../../controllers/health/health-watch.js';
import { tcpProbe } from '../../controllers/health/probe.js';
import { maintenanceController } from '../../controllers/maintenance/controller.js';
import { Manager } from '../../controllers/manager.js';
import { metricsController } from '../../controllers/metrics/controller.js';
import { notificationController } from '../../controllers/notifications/controller.js';
import { rebootController } from '../../controllers/reboot/controller.js';
import { recordController } from '../../controllers/records/controller.js';
import { RecordWriter } from '../../controllers/records/writer.js';
import { watchdogCluster } from '../../controllers/watchdog/cluster.js';
import { watchdogController } from '../../controllers/watchdog/controller.js';
import { processesThatFit, resourcesAtHand } from '../../fence/agents/capacity.js';
import { agentDriver } from '../../fence/agents/driver.js';
import { identifier } from '../../fence/agents/identity.js';
import { InstalledAgents } from '../../fence/agents/installed.js';
import { withBuiltInDrivers } from '../../fence/built-in.js';
import type { KubeApi } from '../../kube/api.js';
import { KubeClient } from '../../kube/client.js';
import { loadConnection } from '../../kube/connection.js';
import { type ElectionTiming, LeaderElection, unelectedTerm } from '../../kube/leader-election.js';
import { networkSender } from '../../notify/send.js';
import { systemClock } from '../../utils/clock.js';
import { UserError } from '../../utils/errors.js';
import { createLogger } from '../../utils/logger.js';
import { collectDefaultMetrics, Registry } from '../../utils/metrics.js';
import { stopSignal } from '../stop-signal.js';
import type { ControllerFlags } from './command.js';
import { serveEndpoints } from './endpoints.js';
import { fleetLockFromFlags, startFleetLock } from './fleetlock.js';
import { startWebhook } from './webhook.js';

function electionTiming(flags: ControllerFlags): ElectionTiming {
  const timing = {
    leaseDurationMs: flags.leaderElectLeaseDuration,
    renewDeadlineMs: flags.leaderElectRenewDeadline,
    retryPeriodMs: flags.leaderElectRetryPeriod,
  };
  if (!(
    0 < timing.retryPeriodMs &&
    timing.retryPeriodMs < timing.renewDeadlineMs &&
    timing.renewDeadlineMs < timing.leaseDurationMs
  )) {
    throw new UserError(
      'these must be above 0s and each longer than the one before: --leader-elect-retry-period, --leader-elect-renew-deadline, --leader-elect-lease-duration',
    );
  }
  return timing;
}

function ownNamespace(flags: ControllerFlags, ofConnection: string | undefined): string {
  const { POD_NAMESPACE, DEPLOYMENT_NAMESPACE } = process.env;
  const namespace = flags.namespace ?? POD_NAMESPACE ?? DEPLOYMENT_NAMESPACE ?? ofConnection ?? DEFAULT_NAMESPACE;
  if (!/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(namespace)) {
    throw new UserError(`--namespace: "${namespace}" is not the name of a namespace`);
  }
  return namespace;
}

function fencingFromFlags(
  environment: Environment,
  flags: ControllerFlags,
  { api, watch, records }: { readonly api: KubeApi; readonly watch: HealthWatch; readonly records: RecordWriter },
): Controller[] {
  const { maxConcurrentFences: maxConcurrent, maxFencesPerNode: maxPerNode, maxFencesPerNodePeriod } = flags;
  if (maxPerNode > 0 && maxFencesPerNodePeriod === 0) {
    throw new UserError('--max-fences-per-node-period must be above 0s when --max-fences-per-node is set');
  }
  const { clock, newId } = environment;
  const agents = new InstalledAgents(clock);
  const maxProcesses = flags.maxFenceProcesses || processesThatFit(resourcesAtHand());
  const identify = identifier(clock, agents.metadata);
  const driver = withBuiltInDrivers(agentDriver(agents, { clock, maxProcesses, identify }), {
    clock,
    newId,
    cluster: watchdogCluster(api),
  });
  const devices = { driver, allowedOptions: flags.allowFenceOption };
  const brakes = { maxConcurrent, maxPerNode, perNodePeriodMs: maxFencesPerNodePeriod };
  return [
    fencingController(environment, { ...devices, brakes, watch, records, farNamespaces: flags.farNamespace }),
    healthController(environment, { ...devices, watch }),
    deviceCheckController(environment, { ...devices, deviceCheckIntervalMs: flags.fenceCheckInterval }),
    watchdogController(environment, { topologyKey: flags.witnessTopologyKey }),
  ];
}

export async function runController(flags: ControllerFlags): Promise<void> {
  // V8 lets the heap grow to four times what is in use before it collects. NODE_OPTIONS does not take this flag.
  setFlagsFromString('--heap-growing-percent=30');
  const timing = electionTiming(flags);
  const connection = await loadConnection(flags);
  const api = new KubeClient(connection, { userAgent: 'rekindle-controller' });
  const environment: Environment = {
    clock: systemClock,
    log: createLogger(flags.logLevel),
    registry: new Registry(),
    newId: randomUUID,
    namespace: ownNamespace(flags, connection.namespace),
    nodeName: flags.nodeName ?? process.env.NODE_NAME,
    podName: flags.podName ?? process.env.POD_NAME,
    dryRun: flags.dryRun,
  };
  const { log, namespace, nodeName, podName, dryRun } = environment;
  collectDefaultMetrics({ register: environment.registry, eventLoopMonitoringPrecision: 1000 });
  const watch = new HealthWatch({ ...environment, api, probe: tcpProbe });
  const records = new RecordWriter(api, environment);
  const limits = { retentionMs: flags.recordRetention, maxRecords: flags.maxRecords };
  const controllers: Controller[] = [
    rebootController(environment, { kuredDaemonSet: flags.kuredDaemonset, cannotDrain: !flags.drain, records }),
    ...fencingFromFlags(environment, flags, { api, watch, records }),
    maintenanceController(environment),
    ...fleetLockFromFlags(environment, flags),
    recordController(environment, { writer: records, limits }),
    agentController(environment),
    metricsController(environment),
    notificationController(environment, networkSender(systemClock, process.env)),
  ];
  const manager = new Manager(api, environment, controllers);

  const signal = stopSignal();
  const webhook = await startWebhook(flags, { ...environment, api }, signal);
  const fleetLock = await startFleetLock(flags, { ...environment, api }, signal);
  await serveEndpoints(flags, { ...environment, api, webhook }, signal);
  log.info({ server: connection.server.origin, namespace, dryRun }, 'starting');
  const watching = watch.run(signal);
  const writing = records.run(signal);
  if (flags.leaderElect) {
    const identity = `${podName ?? hostname()}_${randomUUID()}`;
    const lease = { namespace, name: LEADER_LEASE };
    const election = new LeaderElection({ ...environment, ...timing, api, lease, identity, place: nodeName });
    await election.run(signal, (term) => manager.lead(term));
  } else {
    await manager.lead(unelectedTerm(signal));
  }
  await manager.finish();
  await Promise.all([webhook.stopped, fleetLock.stopped, watching, writing]);
  api.close();
  log.info({}, 'stopped');
}
