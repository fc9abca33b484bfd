import { setTimeout as delay } from 'node:timers/promises';
import { SECOND } from '../../../src/utils/duration.js';
import type { Daemon } from '../../../src/lab/daemon.js';
import type { Random } from '../random.js';
import type { Rig } from './rig.js';

/** It resolves when the fault is over. */
type Fault = (rig: Rig, random: Random) => Promise<void>;

async function freeze(daemon: Daemon, durationMs: number): Promise<void> {
  daemon.signal('SIGSTOP');
  await delay(durationMs);
  daemon.signal('SIGCONT');
}

const LONGER_THAN_THE_LEASE_MS = 20 * SECOND;

/** What happens to the operator and the control plane, one thing at a time. */
export const FAULTS: Readonly<Record<string, Fault>> = {
  'a replica is frozen': ({ survivor, victim }, random) =>
    freeze(random.pick([survivor, victim]), random.between(1, 25) * SECOND),
  'the leader is frozen, and its successor killed': async ({ survivor, victim }, random) => {
    await freeze(survivor, LONGER_THAN_THE_LEASE_MS);
    await delay(random.between(0, 10 * SECOND));
    await victim.restart();
  },
  'a replica is killed': ({ victim }) => victim.restart(),
  'the API server is killed': ({ lab }) => lab.controlPlane.restartApiServer(),
  'etcd is killed': ({ lab }) => lab.controlPlane.restartEtcd(),
};
