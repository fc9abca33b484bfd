import type { Lab } from '../../../src/lab/lab.js';
import { nodeAddress } from '../nodes/network.js';
import { kubeletFiles } from '../nodes/node-files.js';

/** The address of the Service `kubernetes`. */
const API_SERVICE = '10.96.0.1';

// With a grace period, the kubelet holds a `delay` inhibitor and stops its pods before a reboot.
const KUBELET = {
  cgroupDriver: 'systemd',
  shutdownGracePeriod: '20s',
  shutdownGracePeriodCriticalPods: '10s',
} as const;

/** What a guest finds in its folder /lab. */
export function guestFiles(number: number, { kubeconfig, controlPlane }: Lab): Record<string, string> {
  const apiServer = `${controlPlane.address}:${controlPlane.port}`;
  return {
    ...kubeletFiles(number, kubeconfig, KUBELET),
    environment: `ADDRESS=${nodeAddress(number)}\n`,
    'network.sh': [
      'ip -batch /lab/network',
      'echo 1 >/proc/sys/net/ipv4/ip_forward',
      // The agent needs only this Service, and kube-proxy would add to every boot.
      `iptables -t nat -A PREROUTING -d ${API_SERVICE} -p tcp --dport 443 -j DNAT --to-destination ${apiServer}`,
      '',
    ].join('\n'),
  };
}
