import { outputOf } from '../../../src/lab/programs.js';

/** These addresses exist only in the sandbox's network namespaces, none of which has a default route. */
export const CONTROL_PLANE_ADDRESS = '10.77.0.1';
export const REGISTRY_ADDRESS = `${CONTROL_PLANE_ADDRESS}:5000`;
export const POD_NETWORK = '10.244.0.0/16';
export const SERVICE_NETWORK = '10.96.0.0/16';
export const NODE_NETWORK = '10.77.0.0/24';
export const NODE_NUMBERS = [1, 2, 3] as const;

const BRIDGE = 'lab0';

export const nodeAddress = (number: number): string => `10.77.0.${10 + number}`;
export const macAddress = (number: number): string => `02:00:00:00:00:0${number}`;
export const podSubnet = (number: number): string => `10.244.${number}.0/24`;

const tapName = (number: number): string => `tap${number}`;

function podRoutes(numbers: readonly number[]): string[] {
  return numbers.map((number) => `route add ${podSubnet(number)} via ${nodeAddress(number)}`);
}

async function ip(...commands: readonly string[]): Promise<void> {
  await outputOf('ip', ['-batch', '-'], { input: `${commands.join('\n')}\n` });
}

export async function createBridge(): Promise<void> {
  // An earlier test file in this sandbox may have left these.
  for (const name of [BRIDGE, ...NODE_NUMBERS.map(tapName)]) await ip(`link delete ${name}`).catch(() => undefined);
  await ip(
    'link set lo up',
    // Left to itself, a bridge takes the address of one of its ports, and changes it when that one goes.
    `link add ${BRIDGE} address 02:00:00:00:00:fe type bridge`,
    `address add ${CONTROL_PLANE_ADDRESS}/24 dev ${BRIDGE}`,
    `link set ${BRIDGE} up`,
    ...podRoutes(NODE_NUMBERS),
  );
}

/** The commands for `ip -batch` with which a node sets up its own end. */
export function nodeNetwork(number: number): string {
  return [
    'link set lo up',
    `address add ${nodeAddress(number)}/24 dev eth0`,
    'link set eth0 up',
    `route add ${SERVICE_NETWORK} dev eth0`,
    ...podRoutes(NODE_NUMBERS.filter((other) => other !== number)),
    '',
  ].join('\n');
}

/** Makes a port of the bridge for a virtual machine, and gives its name. */
export async function createTap(number: number): Promise<string> {
  const name = tapName(number);
  await ip(`tuntap add ${name} mode tap`, `link set ${name} master ${BRIDGE} up`);
  return name;
}

export function setTapPlugged(name: string, isPlugged: boolean): Promise<void> {
  return ip(`link set ${name} ${isPlugged ? `master ${BRIDGE}` : 'nomaster'}`);
}

/** The cable between the bridge and one boot of a node. */
export class Link {
  readonly #name: string;

  /** `pid` is a process in the node's network namespace. */
  static async plug(number: number, pid: number): Promise<Link> {
    const name = `node${number}`;
    await ip(
      `link add ${name} type veth peer name eth0 address ${macAddress(number)} netns ${pid}`,
      `link set ${name} master ${BRIDGE} up`,
    );
    return new Link(name);
  }

  private constructor(name: string) {
    this.#name = name;
  }

  cut(): Promise<void> {
    return ip(`link set ${this.#name} down`);
  }

  /** The kernel removes the link with the node's namespace, but only some time after the last process. */
  async remove(): Promise<void> {
    await ip(`link delete ${this.#name}`).catch(() => undefined);
  }
}
