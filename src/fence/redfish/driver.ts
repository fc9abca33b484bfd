import type { IdentityAnswer, SwitchResult } from '../../api/fence-results.js';
import { childController } from '../../utils/abort.js';
import type { Clock } from '../../utils/clock.js';
import { type Applicant, Scheduler } from '../agents/scheduler.js';
import type { Device } from '../device.js';
import type { DeviceSession, SessionOpener } from '../driver.js';
import { type Call, type CallLimits, withCall } from './call.js';
import { changePower, OFF, ON, powerOf } from './power.js';
import { findSystem, readSystem, type System } from './system.js';

const WITHHELD: SwitchResult = {
  ok: false,
  wasWithheld: true,
  failure: { cause: 'Failed', message: 'it is the wrong machine' },
};

function sessionOf(limits: CallLimits, close: () => void): DeviceSession {
  /** A session looks for each device's system once. */
  const paths = new Map<Device, string>();
  const read = async (call: Call, device: Device): Promise<System> => {
    const path = paths.get(device);
    const system = await (path === undefined ? findSystem(call, device.systemUuid) : readSystem(call, path));
    paths.set(device, system.path);
    return system;
  };
  const change = async (
    device: Device,
    action: 'off' | 'on',
    isWrong?: (answer: IdentityAnswer) => boolean,
  ): Promise<SwitchResult> => {
    const result = await withCall(device, action, limits, async (call) => {
      if (action === 'off') await call.pause(call.settings.delayMs, '--delay to pass');
      const system = await read(call, device);
      if (isWrong?.({ kind: 'Machine', uuid: system.uuid })) return WITHHELD;
      await changePower(call, system, action === 'off' ? OFF : ON);
      return { ok: true } as const;
    });
    return 'failure' in result ? { ok: false, ...result } : result.value;
  };
  return {
    fence: (device, isWrong) => change(device, 'off', isWrong),
    powerOn: (device) => change(device, 'on'),
    async status(device) {
      const result = await withCall(device, 'status', limits, async (call) => powerOf(await read(call, device)));
      return 'failure' in result ? { power: 'Unknown', ...result } : { power: result.value };
    },
    async identify(device) {
      const result = await withCall(device, 'identity', limits, (call) => read(call, device));
      return 'failure' in result
        ? { kind: 'NoAnswer', message: result.failure.message }
        : { kind: 'Machine', uuid: result.value.uuid };
    },
    close,
  };
}

/** Fences over Redfish from within this process. */
export function redfishDriver(clock: Clock): SessionOpener {
  // A session costs one connection for each device, so there is room for all. Only a check ever gives way.
  const scheduler = new Scheduler(clock, Infinity);
  return {
    open: (devices, request) =>
      new Promise((resolve) => {
        const session = childController(request.signal);
        const close = (): void => session.abort();
        const applicant: Applicant = {
          ...{ priority: request.priority, size: devices.length, isAnswering: true, canProbe: false, lateness: 0 },
          hosts: devices.map(({ location, address }) => location.host ?? address),
          onAdmitted: () => resolve(sessionOf({ ...request, clock, signal: session.signal }, close)),
          // Later, because the scheduler is in the middle of a decision.
          onInterrupted: () => queueMicrotask(close),
          onHostBusy: request.onHostBusy,
        };
        session.signal.addEventListener('abort', () => {
          resolve(undefined);
          scheduler.remove(applicant);
        });
        if (session.signal.aborted) resolve(undefined);
        else scheduler.add(applicant);
      }),
  };
}
