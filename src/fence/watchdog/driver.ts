import type { CallFailure, PowerStatus } from '../../api/fence-results.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { orderOfBoot, refusalsNeeded, reportOfBoot } from '../../api/watchdog-state.js';
import { WATCHDOG_AGENT } from '../../api/watchdog-vocabulary.js';
import type { Arming } from '../../api/watchdog.js';
import { messageOf } from '../../utils/errors.js';
import { printable } from '../../utils/text.js';
import type { Device } from '../device.js';
import type { DeviceSession, SessionOpener, SessionRequest } from '../driver.js';
import type { AgentMetadata } from '../metadata.js';
import type { WatchdogCluster } from './cluster.js';
import { WatchdogFence, type WatchdogPorts } from './fence.js';
import { notArmed } from './sighting.js';

export const WATCHDOG_METADATA: AgentMetadata = { options: [], actions: ['reboot', 'status'], isFabric: false };

async function lackOfWitnesses(
  arming: Arming,
  request: SessionRequest,
  cluster: WatchdogCluster,
): Promise<CallFailure | undefined> {
  const names = arming.witnesses.map(({ node }) => node);
  const nodes = await Promise.all(names.map((name) => cluster.node(name, request)));
  const down = names.filter((name) => !nodes.some((node) => node?.metadata.name === name && isReady(node)));
  const needed = refusalsNeeded(arming);
  if (names.length - down.length >= needed) return undefined;
  const message = `The watchdog is armed, but a fence needs ${needed} witnesses. Not Ready: ${printable(down.join(', '))}`;
  return { cause: 'NoWitness', message };
}

/** `On` if the node could be fenced in its present boot. Never `Off`: only a fence can tell that. */
async function status(name: string, request: SessionRequest, { cluster }: WatchdogPorts): Promise<PowerStatus> {
  try {
    const [node, reboot] = await Promise.all([cluster.node(name, request), cluster.nodeReboot(name, request)]);
    const bootId = node && bootIdOf(node);
    const arming = (orderOfBoot(reboot?.status, bootId) ?? reportOfBoot(reboot?.status, bootId))?.arming;
    const failure = arming ? await lackOfWitnesses(arming, request, cluster) : notArmed(reboot?.status, bootId);
    return failure ? { power: 'Unknown', failure } : { power: 'On' };
  } catch (error) {
    return { power: 'Unknown', failure: { cause: 'Unreachable', message: messageOf(error) } };
  }
}

function sessionOf(request: SessionRequest, ports: WatchdogPorts): DeviceSession {
  const failure = { cause: 'Failed', message: `${WATCHDOG_AGENT} cannot switch a machine on` } as const;
  return {
    fence: ({ node }: Device) => new WatchdogFence(node, request, ports).run(),
    powerOn: () => Promise.resolve({ ok: false, failure }),
    status: ({ node }) => status(node.name, request, ports),
    identify: () => Promise.resolve({ kind: 'OwnAgent' }),
    close: () => undefined,
  };
}

/** Fences a node through the watchdog that its agent has armed. It needs only the API server, so there is always room. */
export function watchdogDriver(ports: WatchdogPorts): SessionOpener {
  return {
    open: (_devices, request) => Promise.resolve(request.signal.aborted ? undefined : sessionOf(request, ports)),
  };
}
