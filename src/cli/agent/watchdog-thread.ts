import { randomUUID } from 'node:crypto';
import { parentPort, workerData } from 'node:worker_threads';
import { stateFile } from '../../agent/host/state-file.js';
import { linuxWatchdog } from '../../agent/watchdog/linux-device.js';
import type { WitnessState } from '../../agent/watchdog/ports.js';
import { ed25519 } from '../../agent/watchdog/signatures.js';
import { bindUdp } from '../../agent/watchdog/udp.js';
import { Watchdog } from '../../agent/watchdog/watchdog.js';
import { KubeClient } from '../../kube/client.js';
import { loadConnection } from '../../kube/connection.js';
import { childController } from '../../utils/abort.js';
import { systemClock as clock } from '../../utils/clock.js';
import { messageOf } from '../../utils/errors.js';
import type { Logger, LogLevel } from '../../utils/logger.js';
import type { ThreadMessage, ThreadSettings } from './watchdog.js';

// The feeder and the witness have a thread and a connection of their own, so that nothing else in the agent delays them.

const tell = (message: ThreadMessage): void => parentPort?.postMessage(message);

/** The main thread writes the log, because a write to standard output can block. */
function loggerOf(base: Readonly<Record<string, unknown>>): Logger {
  const at =
    (level: LogLevel): Logger['info'] =>
    (fields, text) =>
      tell({ kind: 'log', level, fields: { ...base, ...fields }, text });
  return {
    ...{ debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') },
    child: (fields) => loggerOf({ ...base, ...fields }),
  };
}

async function run(settings: ThreadSettings): Promise<void> {
  const { bind, ownAddress, device } = settings;
  const stop = childController();
  parentPort?.on('message', () => stop.abort());
  const witnessSocket = await bindUdp(bind, ownAddress).catch((error: unknown) => {
    throw new Error(`cannot listen on --witness-bind-address: ${messageOf(error)}. Choose another address.`);
  });
  const ports = {
    ...{ clock, log: loggerOf({}), newId: randomUUID, signatures: ed25519, witnessSocket },
    api: new KubeClient(await loadConnection(settings), { userAgent: 'rekindle-agent' }),
    feederSocket: await bindUdp({ host: bind.host, port: 0 }, ownAddress),
    device: device && linuxWatchdog(device),
  };
  const address = `${ownAddress.includes(':') ? `[${ownAddress}]` : ownAddress}:${witnessSocket.port}`;
  const witnessState = stateFile<WitnessState>(settings.stateFile);
  const watchdog = new Watchdog({ ...settings, address }, { ...ports, witnessState }, stop.signal);
  tell({ kind: 'started' });
  await watchdog.run();
}

await run(workerData as ThreadSettings);
process.exit(0);
