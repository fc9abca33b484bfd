import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Agent } from '../../agent/agent.js';
import { busyCheck } from '../../agent/host/busy.js';
import { type HostView, mountPoints, ROOT_OF_PID_1 } from '../../agent/host/host-files.js';
import { LinuxHost, readBootId } from '../../agent/host/linux-host.js';
import { type Attempts, Needrestart } from '../../agent/host/needrestart.js';
import { Processes, sharesHostPids } from '../../agent/host/processes.js';
import { rebootByCommand, rebootBySignal } from '../../agent/host/reboot.js';
import { directRunner, throughNsenter } from '../../agent/host/run-command.js';
import { stateFile } from '../../agent/host/state-file.js';
import { agentMetrics } from '../../agent/metrics.js';
import type { AgentPorts, Host } from '../../agent/ports.js';
import { KubeClient } from '../../kube/client.js';
import { loadConnection } from '../../kube/connection.js';
import { systemClock as clock } from '../../utils/clock.js';
import { UserError } from '../../utils/errors.js';
import { listen, routeServer } from '../../utils/http-server.js';
import { createLogger, type Logger } from '../../utils/logger.js';
import { stopSignal } from '../stop-signal.js';
import type { AgentFlags } from './command.js';
import { type Settings, settingsOf } from './settings.js';
import { threadSettings, withWatchdog } from './watchdog.js';

function isInPod(flags: AgentFlags): boolean {
  return !!process.env.KUBERNETES_SERVICE_HOST && !flags.kubeconfig && !process.env.KUBECONFIG;
}

function hostView(flags: AgentFlags, { sentinel, sentinelCommand }: Settings): HostView {
  const throughPid1 = flags.hostExec === 'nsenter';
  const mounts = isInPod(flags) ? mountPoints(readFileSync('/proc/self/mountinfo', 'utf8')) : undefined;
  if (flags.hostRoot) return { root: resolve(flags.hostRoot), throughPid1, mounts };
  // The system to recognise is the one in which the commands run.
  return { root: throughPid1 && !sentinel && !sentinelCommand ? ROOT_OF_PID_1 : undefined, throughPid1, mounts };
}

/** Undefined if the agent sees only those of its own container. */
function hostProcesses(flags: AgentFlags): Processes | undefined {
  const processes = new Processes();
  const ancestry = {
    pid: process.pid,
    parentPid: process.ppid,
    nameOfPid1: processes.nameOf(1),
    inPod: isInPod(flags),
  };
  return sharesHostPids(ancestry) ? processes : undefined;
}

function linuxHost(flags: AgentFlags, settings: Settings, log: Logger): Host {
  const { ignoreInhibitors, rebootCommandTimeout: timeoutMs } = flags;
  const processes = hostProcesses(flags);
  if (!processes && (flags.hostExec === 'nsenter' || flags.rebootMethod === 'signal')) {
    throw new UserError("--host-exec=nsenter and --reboot-method=signal need the host's PID 1. Set hostPID: true.");
  }
  // It would see no process of the host, and so find nothing stale.
  if (!processes && flags.needrestart)
    throw new UserError("--needrestart needs the host's processes. Set hostPID: true.");
  const run = flags.hostExec === 'nsenter' ? throughNsenter(directRunner(clock)) : directRunner(clock);
  const reboot =
    'command' in settings.reboot
      ? rebootByCommand({ ...settings.reboot, timeoutMs, ignoreInhibitors }, { run, clock, log })
      : rebootBySignal(settings.reboot.signal, (pid, signal) => process.kill(pid, signal));
  const view = hostView(flags, settings);
  const attempts = { run, log, store: stateFile<Attempts>(join(flags.stateDir, 'needrestart.json')) };
  return new LinuxHost(settings, {
    view,
    needrestart: flags.needrestart ? new Needrestart(settings.checkTimeoutMs, attempts) : undefined,
    busy: ignoreInhibitors ? () => Promise.resolve(undefined) : busyCheck({ view, processes, clock }),
    store: stateFile(join(flags.stateDir, 'baseline.json')),
    newId: randomUUID,
    ...{ run, reboot, clock, log },
  });
}

export async function runAgent(flags: AgentFlags): Promise<void> {
  const settings = settingsOf(flags, process.env);
  const { nodeName } = settings;
  const bootId = readBootId(settings.bootIdFile);
  const log = createLogger(flags.logLevel).child({ node: nodeName });
  const host = linuxHost(flags, settings, log);
  const connection = await loadConnection(flags);
  const api = new KubeClient(connection, { userAgent: 'rekindle-agent' });
  const journal: AgentPorts['journal'] = stateFile(join(flags.stateDir, 'order.json'));
  const thread = threadSettings(flags, { nodeName, bootId }, process.env);

  // An agent that ends with its watchdog armed resets the node.
  const signal = stopSignal(!thread?.device);
  const agent = new Agent(
    { ...settings, hasWatchdog: thread !== undefined },
    { api, clock, log, newId: randomUUID, host, journal },
    signal,
  );
  if (flags.metricsBindAddress) {
    const routes = { '/metrics': () => agentMetrics(nodeName, agent.finding), '/healthz': () => ({ body: 'ok\n' }) };
    await listen(routeServer(routes), flags.metricsBindAddress, '--metrics-bind-address', signal);
  }
  log.info({ server: connection.server.origin, bootId }, 'starting');
  if (settings.sentinel && settings.sentinelCommand)
    log.warn({}, '--reboot-sentinel is ignored: a command is given too');
  await (thread ? withWatchdog(thread, () => agent.run(), { clock, log, signal }) : agent.run());
  log.info({}, 'stopped');
  // A reboot command that is still running is left to finish.
  process.exit(0);
}
