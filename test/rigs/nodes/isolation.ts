import { isDeepStrictEqual } from 'node:util';
import { pods } from '../../../src/api/builtin.js';
import type { Lab } from '../../../src/lab/lab.js';
import { Image } from './images.js';
import type { RealNode } from './real-node.js';
import { namespacesOf, type Sandbox } from './sandbox.js';

// It only reads.
const PROBE = `
readlink /proc/1/ns/pid /proc/self/ns/pid /proc/self/ns/mnt /proc/1/ns/net
cmp /usr/bin/systemctl /lab/systemctl.sh && echo fake systemctl
command -v reboot shutdown poweroff halt kexec
ls -A /old-root
find /dev -type b
nsenter --target 1 --net ip route show default
`;

/** Proves that a pod with the agent's privileges, entering PID 1 as the agent does, reaches this node and no more. */
export async function proveIsolation(lab: Lab, node: RealNode, { outside }: Sandbox): Promise<void> {
  const metadata = { namespace: 'default', name: `isolation-${node.name}` };
  const container = {
    name: 'probe',
    image: Image.idle,
    command: ['nsenter', '--target', '1', '--mount', '--', 'sh', '-c', PROBE],
    securityContext: { privileged: true, runAsUser: 0 },
  };
  const spec = { nodeName: node.name, hostPID: true, restartPolicy: 'Never', containers: [container] };
  await lab.api.create(pods, { metadata, spec });
  await lab.waitFor(`pod ${metadata.name} to end`, () => lab.api.get(pods, metadata), {
    until: ({ status }) => status?.phase === 'Succeeded' || status?.phase === 'Failed',
    details: () => node.log(),
  });
  const seen = (await lab.kubectl(['logs', metadata.name])).trim().split('\n');
  await lab.api.delete(pods, metadata);

  const { pid, mnt, net } = node.namespaces();
  const foreign = [outside, namespacesOf('self')].flatMap((namespaces) => Object.values(namespaces));
  if (!isDeepStrictEqual(seen, [pid, pid, mnt, net, 'fake systemctl']) || seen.some((id) => foreign.includes(id))) {
    throw new Error(
      `${node.name} is not isolated, so no agent may run on it. A privileged pod saw:\n${seen.join('\n')}`,
    );
  }
}
