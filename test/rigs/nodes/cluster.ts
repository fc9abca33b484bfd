import { join } from 'node:path';
import { nodes } from '../../../src/api/builtin.js';
import { installer } from '../../../src/lab/install/progress.js';
import { Lab } from '../../../src/lab/lab.js';
import { proveIsolation } from './isolation.js';
import { CONTROL_PLANE_ADDRESS, createBridge, NODE_NUMBERS, REGISTRY_ADDRESS } from './network.js';
import { RealNode } from './real-node.js';
import { startRegistry } from './registry.js';
import { Published } from './releases.js';
import { currentSandbox } from './sandbox.js';

/** The first boot loads the images. */
const FIRST_BOOT_MS = 600_000;

interface Cluster {
  readonly lab: Lab;
  readonly nodes: readonly RealNode[];
}

/** A control plane on the sandbox's bridge, with nothing installed. One at a time in a sandbox. */
export async function startControlPlane(): Promise<Lab> {
  currentSandbox();
  await createBridge();
  return Lab.start({
    install: false,
    clusterAddress: CONTROL_PLANE_ADDRESS,
    // The control plane has no kube-proxy and no DNS, so it goes to the addresses of pods and nodes.
    apiServerArgs: ['--enable-aggregator-routing=true', '--kubelet-preferred-address-types=InternalIP'],
  });
}

export async function untilJoined(lab: Lab, node: Pick<RealNode, 'name' | 'broken' | 'log'>): Promise<void> {
  await lab.waitFor(`${node.name} to be Ready`, () => lab.api.get(nodes, { name: node.name }), {
    until: ({ spec, status }) =>
      !spec?.taints && status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True'),
    timeoutMs: FIRST_BOOT_MS,
    signal: node.broken,
    details: () => node.log(),
  });
}

/** A control plane with a registry, and three Ready nodes whose isolation is proven. */
export async function startCluster(): Promise<Cluster> {
  const sandbox = currentSandbox();
  const lab = await startControlPlane();
  const start = async (number: number): Promise<RealNode> => {
    const node = new RealNode(number, lab, sandbox);
    await node.install();
    await untilJoined(lab, node);
    await proveIsolation(lab, node, sandbox);
    return node;
  };
  try {
    const storage = join(sandbox.folder, Published.storage);
    await startRegistry(lab.workspace, { address: REGISTRY_ADDRESS, storage }, installer({}));
    return { lab, nodes: await Promise.all(NODE_NUMBERS.map(start)) };
  } catch (error) {
    await lab.stop();
    throw error;
  }
}
