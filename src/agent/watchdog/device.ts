/** What can be told of a watchdog without keeping it. */
export interface Inspection {
  readonly timeoutMs: number;
  /** Its timer runs: another program has it, or an earlier agent has left it. */
  readonly isRunning: boolean;
}

/** A watchdog. Only `inspect` may wait, so that nothing can come between the check of a permit and its use. */
export interface WatchdogDevice {
  /** Throws, with the cause, if the device would not fence. It never stops or restarts a timer that runs. */
  inspect(): Promise<Inspection>;
  /** Starts the timer. Throws, with the cause, if the device cannot be had. */
  open(): void;
  /** Of the device that we have open. Throws if its timer does not run, or its time-out is unknown. */
  runningTimeoutMs(): number;
  feed(): void;
  /** Stops the timer and closes the device. */
  disarm(): void;
}
