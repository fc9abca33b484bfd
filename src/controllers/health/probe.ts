import { connect, isIP } from 'node:net';
import type { Node } from '../../api/builtin.js';
import { PROBE_TIMEOUT_MS } from '../../decisions/health/witness.js';

interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/** Whether anything answers there. Undefined if the probe itself failed, as for lack of file descriptors. */
export type Probe = (endpoint: Endpoint) => Promise<boolean | undefined>;

/** A name is never looked up: the name server may be on the node that has died. */
export function kubeletEndpoint(node: Node | undefined): Endpoint | undefined {
  const host = node?.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  // The API spells this one field with a capital.
  const { Port: port = 0 } = (node?.status?.daemonEndpoints?.kubeletEndpoint ?? {}) as { Port?: number };
  return host !== undefined && isIP(host) !== 0 && port > 0 && port < 65_536 ? { host, port } : undefined;
}

/** A refusal comes from a machine that runs. "No route to host" comes from a neighbour that cannot find it. */
const ANSWER_BY_ERROR: Readonly<Record<string, boolean>> = {
  ...{ ECONNREFUSED: true, ECONNRESET: true },
  ...{ EHOSTUNREACH: false, EHOSTDOWN: false, ETIMEDOUT: false },
};

/** Opens a TCP connection and closes it again. It sends nothing. */
export const tcpProbe: Probe = (endpoint) =>
  new Promise((resolve) => {
    const socket = connect(endpoint);
    const end = (answer: boolean | undefined): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(answer);
    };
    // After a pause of this process the timer fires first, although an answer may be waiting to be read.
    const timer = setTimeout(() => setImmediate(end, false), PROBE_TIMEOUT_MS);
    socket.on('connect', () => end(true));
    socket.on('error', ({ code = '' }: NodeJS.ErrnoException) => end(ANSWER_BY_ERROR[code]));
  });
