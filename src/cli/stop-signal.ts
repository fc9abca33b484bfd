import { childController } from '../utils/abort.js';

/** Aborts on SIGTERM or SIGINT. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const stop = childController();
  for (const name of ['SIGTERM', 'SIGINT'] as const) {
    process.on(name, () => {
      if (stop.signal.aborted) process.exit(1);
      stop.abort(new Error(`stopping on ${name}`));
    });
  }
  return stop.signal;
}
