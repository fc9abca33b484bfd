import type { IdentityAnswer, PowerStatus, Priority, SwitchResult } from '../api/fence-results.js';
import type { Device } from './device.js';
import type { MetadataLookup } from './metadata.js';

export interface SessionRequest {
  readonly priority: Priority;
  /** Ends the wait for the session, and every call in it. */
  readonly signal: AbortSignal;
  /** The limit on each call, counted from its start. It holds even if this process is frozen. */
  readonly timeoutMs: number;
  /** Called just before anything is sent to a device. If it throws, nothing is sent and the error is passed on. */
  readonly assertLeading: () => void;
  /** Called while a `Check` waits because a fence is using the same host. It may abort the signal. */
  readonly onHostBusy?: () => void;
}

/** What bounds each call to a device. */
export type SessionLimits = Pick<SessionRequest, 'signal' | 'timeoutMs' | 'assertLeading'>;

/** The right to use some devices now. A failure is a result, not an exception. */
export interface DeviceSession {
  /** Sends the device's `command`, once. A driver that learns the machine's UUID on the way first asks `isWrong`. */
  fence(device: Device, isWrong?: (answer: IdentityAnswer) => boolean): Promise<SwitchResult>;
  /** Switches on every plug of the device. */
  powerOn(device: Device): Promise<SwitchResult>;
  status(device: Device): Promise<PowerStatus>;
  /** Asks which machine the device switches, if the driver can. It may still be running during another call. */
  identify?(device: Device): Promise<IdentityAnswer>;
  /** Lets the next session begin. It may be called twice. */
  close(): void;
}

/** What a way of fencing must offer. */
export interface FenceDriver {
  /** The options and actions of an agent that this driver runs. */
  readonly metadata: MetadataLookup;
  /**
   * Waits until there is room to use all these devices at once. Undefined if the signal aborted first.
   * A `Check` gives way to a fence: its call then fails as `Interrupted`.
   */
  open(devices: readonly Device[], request: SessionRequest): Promise<DeviceSession | undefined>;
}

/** A built-in driver. Its metadata stands apart, because specs are checked where no driver runs. */
export type SessionOpener = Pick<FenceDriver, 'open'>;
