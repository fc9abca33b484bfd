import { isIP } from 'node:net';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { LinuxWatchdogSettings } from '../../agent/watchdog/linux-device.js';
import { childController } from '../../utils/abort.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf, UserError } from '../../utils/errors.js';
import type { BindAddress } from '../../utils/http-server.js';
import type { Logger, LogLevel } from '../../utils/logger.js';
import type { WatchdogFlags } from './watchdog-flags.js';

export interface ThreadSettings {
  readonly nodeName: string;
  readonly bootId: string;
  readonly kubeconfig?: string;
  readonly stateFile: string;
  readonly bind: BindAddress;
  readonly ownAddress: string;
  readonly device?: LinuxWatchdogSettings;
}

export type ThreadMessage =
  | { readonly kind: 'started' }
  | {
      readonly kind: 'log';
      readonly level: LogLevel;
      readonly fields: Readonly<Record<string, unknown>>;
      readonly text: string;
    };

interface ThreadPorts {
  readonly clock: Clock;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

const RESTART_PAUSE_MS = SECOND / 2;

/** Undefined if the agent has no part in fencing with a watchdog. */
export function threadSettings(
  flags: WatchdogFlags & { readonly kubeconfig?: string; readonly stateDir: string },
  node: Pick<ThreadSettings, 'nodeName' | 'bootId'>,
  env: NodeJS.ProcessEnv,
): ThreadSettings | undefined {
  const { watchdogDevice: path, watchdogTimeout: timeoutMs, witnessBindAddress: bind, sysfsRoot } = flags;
  if (!path && timeoutMs !== undefined) throw new UserError('--watchdog-timeout needs --watchdog-device.');
  if (!bind) {
    if (path) throw new UserError('--watchdog-device needs --witness-bind-address, such as :9746.');
    return undefined;
  }
  const isSpecific = (host = ''): boolean => isIP(host) !== 0 && !/^[0.:]+$/.test(host);
  const ownAddress = flags.witnessAdvertiseAddress ?? (isSpecific(bind.host) ? bind.host : env.POD_IP) ?? '';
  if (!isSpecific(ownAddress)) {
    throw new UserError('--witness-advertise-address must be the IP address at which other agents reach this one.');
  }
  const softdogNote = { file: join(flags.stateDir, 'softdog'), bootId: node.bootId };
  return {
    ...{ ...node, bind, ownAddress, kubeconfig: flags.kubeconfig, stateFile: join(flags.stateDir, 'witness.json') },
    device: path ? { path, sysfsRoot, timeoutMs, allowsVm: flags.watchdogInVm, softdogNote } : undefined,
  };
}

/** Gives the error that ended the thread, if any. */
function runThread(
  settings: ThreadSettings,
  onMessage: (message: ThreadMessage) => void,
  signal: AbortSignal,
): Promise<string | undefined> {
  const worker = new Worker(new URL('watchdog-thread.js', import.meta.url), {
    workerData: settings,
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });
  const stop = (): void => worker.postMessage('stop');
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  let failure: string | undefined;
  worker.on('message', onMessage).on('error', (error) => (failure = messageOf(error)));
  return new Promise((resolve) => {
    worker.once('exit', () => {
      signal.removeEventListener('abort', stop);
      resolve(failure);
    });
  });
}

/** Resolves once the signal has aborted and the watchdog is disarmed. Rejects only if the thread never came to run. */
async function keepThread(settings: ThreadSettings, { clock, log, signal }: ThreadPorts): Promise<void> {
  const thread = { hasStarted: false };
  const onMessage = (message: ThreadMessage): void => {
    if (message.kind === 'started') thread.hasStarted = true;
    else log[message.level](message.fields, message.text);
  };
  for (;;) {
    const error = await runThread(settings, onMessage, signal);
    if (error === undefined) return;
    if (!thread.hasStarted) throw new UserError(error);
    // Its end has closed the device with the timer running, and the next thread takes over.
    log.error({ error }, "the watchdog's thread has failed, and is started again");
    await sleep(clock, RESTART_PAUSE_MS);
  }
}

/** Runs the rest of the agent beside the watchdog's thread. However that rest ends, the watchdog is disarmed first. */
export async function withWatchdog(
  settings: ThreadSettings,
  rest: () => Promise<void>,
  ports: ThreadPorts,
): Promise<void> {
  const stop = childController(ports.signal);
  const thread = keepThread(settings, { ...ports, signal: stop.signal });
  const crash = new Promise<never>((_resolve, reject) => process.on('uncaughtException', reject));
  try {
    await Promise.race([Promise.all([rest(), thread]), crash]);
  } finally {
    stop.abort();
    await thread;
  }
}
