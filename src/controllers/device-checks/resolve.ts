import pLimit from 'p-limit';
import {
  cannotSayOff,
  type FenceAction,
  fieldOfDevice,
  levelsOf,
  namedNodes,
  type PlacedDevice,
  UNCONFIRMED_IN_GROUP,
} from '../../api/fencing-spec.js';
import type { RemediationSpec } from '../../api/remediation.js';
import type { Facts } from '../../decisions/device-checks/next.js';
import { covers } from '../../decisions/template-coverage.js';
import { findSharedAddresses, sharedAddressMessage } from '../../fence/address.js';
import type { Device } from '../../fence/device.js';
import { type Clock, sleep } from '../../utils/clock.js';
import { DeviceResolver, isObstacle, type Obstacle } from '../device-resolver.js';
import type { Services } from './services.js';

export interface Resolution {
  readonly path: string;
  /** 0 for the main device. */
  readonly level: number;
  readonly result: Device | Obstacle;
  /** Where the options lead, even if a fence would refuse them for leading to another node. */
  readonly device?: Device;
  /** Only a look at all nodes shows this, so it can be news for a node that has not changed. */
  readonly sameAddressAs?: string;
}

export interface NodeDevices {
  readonly node: string;
  readonly main: Resolution;
  readonly fallbacks: readonly Resolution[];
}

interface ResolveScope {
  readonly resolver: DeviceResolver;
  readonly spec: RemediationSpec;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

/** A node may have a Secret of its own to read. */
const PARALLEL_READS = 4;
const NODES_BETWEEN_PAUSES = 50;

const isUncovered = ({ result }: Resolution): boolean => 'faults' in result && result.isUncovered === true;

function refuseUnconfirmed(level: readonly Resolution[]): Resolution[] {
  return level.map((one) => {
    const fault = { path: `${fieldOfDevice(one.path)}.agent`, message: UNCONFIRMED_IN_GROUP };
    return level.length > 1 && cannotSayOff(one.device?.method) ? { ...one, result: { faults: [fault] } } : one;
  });
}

async function resolveNode(resolver: DeviceResolver, spec: RemediationSpec, node: string): Promise<NodeDevices> {
  const resolve = async (placed: PlacedDevice, level: number, action?: FenceAction): Promise<Resolution> => {
    const outcome = await resolver.pin(placed, node);
    const pinned = 'faults' in outcome ? (outcome.pinned ?? outcome) : outcome;
    const resolved = isObstacle(pinned) ? pinned : await resolver.resolve(pinned, node, action);
    const device = isObstacle(resolved) ? undefined : resolved;
    return { path: placed.path, level, result: isObstacle(outcome) ? outcome : resolved, device };
  };
  const main = await resolve({ path: '', device: spec }, 0);
  const levels = await Promise.all(
    levelsOf(spec)
      .slice(1)
      .map((level, index) => Promise.all(level.map((placed) => resolve(placed, index + 1, main.device?.action)))),
  );
  // A fallback may serve only some of the nodes.
  return { node, main, fallbacks: levels.filter((level) => !level.every(isUncovered)).flatMap(refuseUnconfirmed) };
}

export function devicesIn(nodes: readonly NodeDevices[]): { node: string; device: Device }[] {
  return nodes.flatMap(({ node, main, fallbacks }) =>
    [main, ...fallbacks].flatMap(({ device }) => (device ? [{ node, device }] : [])),
  );
}

function refuseSharedAddresses(nodes: readonly NodeDevices[]): NodeDevices[] {
  const others = new Map([...findSharedAddresses(devicesIn(nodes))].map(([{ device }, other]) => [device, other]));
  const judged = (node: string, one: Resolution): Resolution => {
    const sameAddressAs = one.device && others.get(one.device);
    if (sameAddressAs === undefined) return one;
    const fault = { path: fieldOfDevice(one.path), message: sharedAddressMessage(node, sameAddressAs) };
    return { ...one, sameAddressAs, result: isObstacle(one.result) ? one.result : { faults: [fault] } };
  };
  return nodes.map(({ node, main, fallbacks }) => ({
    node,
    main: judged(node, main),
    fallbacks: fallbacks.map((one) => judged(node, one)),
  }));
}

/** Stops short when the signal aborts. */
export async function resolveNodes(
  { resolver, spec, clock, signal }: ResolveScope,
  nodeNames: readonly string[],
): Promise<NodeDevices[]> {
  const limit = pLimit(PARALLEL_READS);
  const resolved: NodeDevices[] = [];
  for (let from = 0; from < nodeNames.length && !signal.aborted; from += NODES_BETWEEN_PAUSES) {
    // Resolving needs no I/O once the Secrets are read, and thousands of nodes must not hold up a fence.
    if (from > 0) await sleep(clock, 1, signal);
    const some = nodeNames.slice(from, from + NODES_BETWEEN_PAUSES);
    resolved.push(...(await limit.map(some, (node) => resolveNode(resolver, spec, node))));
  }
  return resolved;
}

/** Resolves each node's devices as a fence would. A node is left out if the spec neither names nor selects it. */
export async function resolveDevices(
  { api, clock, nodes, settings, namespace: ownNamespace }: Services,
  { template, spec }: Facts,
  nodeNames: readonly string[],
  signal: AbortSignal,
): Promise<NodeDevices[]> {
  const namespace = template.metadata.namespace ?? '';
  const resolver = new DeviceResolver({ api, settings, spec, namespace, ownNamespace });
  const resolved = await resolveNodes({ resolver, spec, clock, signal }, nodeNames);
  const named = new Set(namedNodes(spec));
  const isCovered = ({ node: name, main }: (typeof resolved)[number]): boolean => {
    const node = nodes.get(name);
    return (node && covers(template, node)) ?? !isUncovered(main);
  };
  // The validation sample may name nodes that do not exist.
  return refuseSharedAddresses(resolved.filter((one) => named.has(one.node) || isCovered(one)));
}
