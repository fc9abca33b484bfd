import type { Node } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { FenceOrder } from '../../api/watchdog.js';

export interface ReadOptions {
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
}

/** What the watchdog driver needs of the API server. No read comes from a cache. */
export interface WatchdogCluster {
  node(name: string, options: ReadOptions): Promise<Node | undefined>;
  nodeReboot(name: string, options: ReadOptions): Promise<NodeReboot | undefined>;
  /** The `renewTime` of the kubelet's Lease. */
  lastRenewal(name: string, options: ReadOptions): Promise<string | undefined>;
  /** False if the object has changed since it was read. */
  storeOrder(reboot: NodeReboot, order: FenceOrder): Promise<boolean>;
}
