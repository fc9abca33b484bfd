import { readFileSync } from 'node:fs';
import { projectPath } from '../../../src/lab/project.js';
import { Image } from './images.js';
import {
  NODE_NETWORK,
  nodeAddress,
  nodeNetwork,
  POD_NETWORK,
  podSubnet,
  REGISTRY_ADDRESS,
  SERVICE_NETWORK,
} from './network.js';

type CgroupDriver = 'cgroupfs' | 'systemd';

/** Fields of a KubeletConfiguration. */
type KubeletSettings = Readonly<Record<string, unknown> & { cgroupDriver: CgroupDriver }>;

export const scriptPath = (name: string): string => projectPath('test/rigs/nodes', name);

const containerd = (cgroupDriver: CgroupDriver): string => `version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt",
  "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${Image.idle}"
  # Without CAP_SYS_RESOURCE, no sandbox starts otherwise.
  restrict_oom_score_adj = true
  disable_apparmor = true
  # A release names the address that its registry had before the sandbox was made.
  [plugins."io.containerd.grpc.v1.cri".registry.mirrors."*"]
    endpoint = ["http://${REGISTRY_ADDRESS}"]
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "/usr/lib/cni"
    conf_dir = "/lab/cni"
  [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
    runtime_type = "io.containerd.runc.v2"
    options = { SystemdCgroup = ${String(cgroupDriver === 'systemd')} }
`;

function kubelet(number: number): object {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    address: nodeAddress(number),
    // Only the sandbox can reach it.
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
    failSwapOn: false,
    // The disk and the memory are the real machine's, so their state must evict nothing.
    imageGCHighThresholdPercent: 100,
    localStorageCapacityIsolation: false,
    evictionHard: { 'memory.available': '0%', 'nodefs.available': '0%', 'imagefs.available': '0%' },
    resolvConf: '',
    oomScoreAdj: 0,
  };
}

const KUBE_PROXY = {
  apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
  kind: 'KubeProxyConfiguration',
  clientConnection: { kubeconfig: '/lab/kubeconfig' },
  mode: 'iptables',
  clusterCIDR: POD_NETWORK,
  oomScoreAdj: 0,
  // Zero leaves the kernel's settings alone.
  conntrack: { maxPerCore: 0, tcpEstablishedTimeout: '0s', tcpCloseWaitTimeout: '0s' },
};

function podNetwork(number: number): object {
  const routes = [NODE_NETWORK, POD_NETWORK, SERVICE_NETWORK].map((dst) => ({ dst }));
  const ipam = { type: 'host-local', dataDir: '/run/ipam', subnet: podSubnet(number), routes };
  const bridge = { type: 'bridge', bridge: 'cni0', isGateway: true, hairpinMode: true, ipam };
  return { cniVersion: '1.0.0', name: 'lab', plugins: [bridge] };
}

/** The same kubeconfig with its certificate inside, since a node cannot see the lab's files. */
function portableKubeconfig(path: string): string {
  return readFileSync(path, 'utf8').replace(
    /"certificate-authority": "(.*)"/,
    (_match, file: string) => `"certificate-authority-data": "${readFileSync(file, 'base64')}"`,
  );
}

/** The settings of the network, the kubelet and containerd, which look for them in the folder /lab. */
export function kubeletFiles(number: number, kubeconfig: string, settings: KubeletSettings): Record<string, string> {
  return {
    address: nodeAddress(number),
    network: nodeNetwork(number),
    kubeconfig: portableKubeconfig(kubeconfig),
    'containerd.toml': containerd(settings.cgroupDriver),
    'kubelet.json': JSON.stringify({ ...kubelet(number), ...settings }),
    'cni/lab.conflist': JSON.stringify(podNetwork(number)),
  };
}

/** What a node finds in its folder /lab. */
export function nodeFiles(number: number, kubeconfig: string): Record<string, string> {
  return {
    'init.sh': readFileSync(scriptPath('init.sh'), 'utf8'),
    'systemctl.sh': readFileSync(scriptPath('systemctl.sh'), 'utf8'),
    'systemctl.log': '',
    'kube-proxy.json': JSON.stringify(KUBE_PROXY),
    ...kubeletFiles(number, kubeconfig, { cgroupDriver: 'cgroupfs' }),
  };
}
