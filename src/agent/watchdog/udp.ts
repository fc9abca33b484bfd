import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIP, isIPv6 } from 'node:net';
import { type BindAddress, parseBindAddress } from '../../utils/http-server.js';
import type { Datagrams } from './ports.js';

interface UdpSocket extends Datagrams {
  readonly port: number;
  close(): void;
}

/** `ownAddress` decides between IPv4 and IPv6. */
export async function bindUdp({ host, port }: BindAddress, ownAddress: string): Promise<UdpSocket> {
  const socket = createSocket(isIPv6(ownAddress) ? 'udp6' : 'udp4');
  await once(socket.bind(port, host), 'listening');
  // A message that cannot be sent is one that is lost.
  socket.on('error', () => undefined);
  return {
    port: socket.address().port,
    send(address, message) {
      const to = parseBindAddress(address);
      // Another node has chosen the address. A name would need a lookup, which could hang.
      if (to?.host !== undefined && isIP(to.host) && to.port > 0) socket.send(message, to.port, to.host);
    },
    receive(receiver) {
      socket.on('message', (message, from) => {
        const reply = receiver(message, from.address);
        if (reply && from.port > 0) socket.send(reply, from.port, from.address);
      });
    },
    close: () => void socket.close(),
  };
}
