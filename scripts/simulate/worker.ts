import { parentPort } from 'node:worker_threads';
import { type Outcome, simulate } from '../../test/rigs/simulation/simulate.js';
import { Trace } from '../../test/rigs/simulation/trace.js';
import { simulateWatchdogs } from '../../test/rigs/simulation/watchdog/simulate.js';

export interface Job {
  readonly seed: number;
  /** It is one of the seeds with watchdogs. */
  readonly watchdog?: boolean;
  readonly withTrace?: boolean;
}

export interface Report extends Outcome {
  readonly trace?: readonly string[];
}

parentPort?.on('message', ({ seed, watchdog, withTrace }: Job) => {
  // Stacks are costly, and only a trace shows one.
  Error.stackTraceLimit = withTrace ? 10 : 0;
  const trace = withTrace ? new Trace() : undefined;
  void (watchdog ? simulateWatchdogs : simulate)(seed, trace).then((outcome) =>
    parentPort?.postMessage({ ...outcome, trace: trace?.lines } satisfies Report),
  );
});
