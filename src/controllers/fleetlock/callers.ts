import { createHmac } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { type Node, nodes } from '../../api/builtin.js';
import { bootIdOf } from '../../api/node.js';
import type { CacheSource } from '../../kube/cache.js';
import { shortList } from '../../utils/text.js';
import { Refusal } from './protocol.js';

const ZINCATI_APP_ID = Buffer.from('de35106b6ec24688b63afddaa156679b', 'hex');

/** What a host sends to a pod over an overlay comes from its end of the tunnel, which is not among `status.addresses`. */
const TUNNEL_ANNOTATIONS = [
  'projectcalico.org/IPv4IPIPTunnelAddr',
  'projectcalico.org/IPv4VXLANTunnelAddr',
  'projectcalico.org/IPv4WireguardInterfaceAddr',
  'network.cilium.io/ipv4-cilium-host',
];
const FLANNEL_ANNOTATION = 'flannel.alpha.coreos.com/backend-type';

export const callerSource: CacheSource<Node> = {
  resource: nodes,
  trim: (node) => {
    const { name, uid, resourceVersion, creationTimestamp, annotations: all = {} } = node.metadata;
    const kept = Object.entries(all).filter(([key]) => key === FLANNEL_ANNOTATION || TUNNEL_ANNOTATIONS.includes(key));
    return {
      metadata: { name, uid, resourceVersion, creationTimestamp, annotations: Object.fromEntries(kept) },
      spec: { podCIDRs: node.spec?.podCIDRs },
      status: {
        addresses: node.status?.addresses,
        nodeInfo: { machineID: node.status?.nodeInfo?.machineID, bootID: bootIdOf(node) },
      },
    };
  },
};

/** What Zincati calls itself on this node: systemd's ID of the machine for one application, which is a version 4 UUID. */
export function clientIdOf(node: Node): string | undefined {
  const machineId = node.status?.nodeInfo?.machineID ?? '';
  if (!/^[0-9a-f]{32}$/i.test(machineId)) return undefined;
  const id = createHmac('sha256', Buffer.from(machineId, 'hex')).update(ZINCATI_APP_ID).digest().subarray(0, 16);
  id.writeUInt8((id.readUInt8(6) & 0x0f) | 0x40, 6);
  id.writeUInt8((id.readUInt8(8) & 0x3f) | 0x80, 8);
  return id.toString('hex');
}

export function isAddressOf({ metadata, spec, status }: Node, caller: string, acceptsPodCidrs: boolean): boolean {
  const family = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const own = new BlockList();
  const addresses = [
    ...(status?.addresses ?? []).filter(({ type }) => type.endsWith('IP')).map(({ address }) => address),
    ...TUNNEL_ANNOTATIONS.flatMap((key) => metadata.annotations?.[key] ?? []),
  ];
  for (const address of addresses.filter(isIP)) own.addAddress(address, family(address));
  for (const [base = '', length] of (spec?.podCIDRs ?? []).map((cidr) => cidr.split('/'))) {
    if (!isIP(base)) continue;
    if (acceptsPodCidrs) own.addSubnet(base, Number(length), family(base));
    // Flannel gives the host the first two addresses: one for its tunnel, and one for its bridge.
    else if (metadata.annotations?.[FLANNEL_ANNOTATION]) own.addSubnet(base, isIP(base) === 6 ? 127 : 31, family(base));
  }
  return isIP(caller) !== 0 && own.check(caller, family(caller));
}

/** Finds the Node that a call comes from. */
export class Callers {
  readonly #byId = new Map<string, Map<string, Node>>();
  readonly #acceptsPodCidrs: boolean;

  constructor(acceptsPodCidrs: boolean) {
    this.#acceptsPodCidrs = acceptsPodCidrs;
  }

  readonly update = (name: string, now: Node | undefined, before: Node | undefined): void => {
    const [oldId, id] = [before && clientIdOf(before), now && clientIdOf(now)];
    if (oldId) {
      this.#byId.get(oldId)?.delete(name);
      if (this.#byId.get(oldId)?.size === 0) this.#byId.delete(oldId);
    }
    if (now && id) this.#byId.set(id, (this.#byId.get(id) ?? new Map<string, Node>()).set(name, now));
  };

  /** Gives the Node's name, or throws a `Refusal`. */
  identify(id: string, address: string): string {
    const found = [...(this.#byId.get(id)?.values() ?? [])];
    const [node] = found;
    const names = shortList(found.map(({ metadata }) => metadata.name));
    if (!node) throw new Refusal('unknown_id', "No Node has this ID. Its kubelet must report the host's machine ID");
    if (found.length > 1) {
      throw new Refusal('shared_id', 'Several Nodes have this ID. Give each its own /etc/machine-id', names);
    }
    if (!isAddressOf(node, address, this.#acceptsPodCidrs)) {
      throw new Refusal('wrong_address', `The call came from ${address}, which is no address of that Node`, names);
    }
    return node.metadata.name;
  }
}
