import type { Controller, Environment } from '../../controllers/context.js';
import { fleetLockController } from '../../controllers/fleetlock/controller.js';
import { FleetLockServer } from '../../controllers/fleetlock/server.js';
import { LONGEST_WAIT_MS } from '../../decisions/fleetlock.js';
import type { KubeApi } from '../../kube/api.js';
import { formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { listen } from '../../utils/http-server.js';
import type { ControllerFlags } from './command.js';

/** The leader's part. None while FleetLock is off. */
export function fleetLockFromFlags(environment: Environment, flags: ControllerFlags): Controller[] {
  if (!flags.fleetlockBindAddress) return [];
  if (flags.fleetlockWait > LONGEST_WAIT_MS) {
    throw new UserError(`--fleetlock-wait must be at most ${formatDuration(LONGEST_WAIT_MS)}: Zincati gives up at 30m`);
  }
  if (flags.fleetlockRebootTimeout === 0) throw new UserError('--fleetlock-reboot-timeout must be above 0s');
  if (!flags.drain) throw new UserError('--fleetlock-bind-address needs --drain=true');
  return [fleetLockController(environment)];
}

/** It runs on every replica, leader or not, until the signal aborts. */
export async function startFleetLock(
  flags: ControllerFlags,
  ports: Environment & { readonly api: KubeApi },
  signal: AbortSignal,
): Promise<{ readonly stopped: Promise<void> }> {
  if (!flags.fleetlockBindAddress) return { stopped: Promise.resolve() };
  const fleetLock = new FleetLockServer(ports, {
    waitMs: flags.fleetlockWait,
    rebootTimeoutMs: flags.fleetlockRebootTimeout,
    acceptsPodCidrs: flags.fleetlockAcceptPodCidrs,
  });
  await listen(fleetLock.server, flags.fleetlockBindAddress, '--fleetlock-bind-address', signal);
  return { stopped: fleetLock.run(signal) };
}
