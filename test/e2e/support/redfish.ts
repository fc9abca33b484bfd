import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A Redfish service with one system, on loopback. */
export async function redfishMock(tls: { key: string; cert: string }, credentials: string) {
  const system = '/redfish/v1/Systems/1';
  const resets: string[] = [];
  const server = createServer(tls, async (request, response) => {
    const reply = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
    if (request.headers.authorization !== `Basic ${btoa(credentials)}`) return reply(401, { error: {} });
    if (request.method === 'POST') resets.push(JSON.parse(await text(request)).ResetType);
    if (request.url === '/redfish/v1') return reply(200, { Systems: { '@odata.id': '/redfish/v1/Systems' } });
    if (request.url === '/redfish/v1/Systems') return reply(200, { Members: [{ '@odata.id': system }] });
    const Actions = { '#ComputerSystem.Reset': { target: `${system}/Actions/ComputerSystem.Reset` } };
    return reply(200, { PowerState: resets.at(-1) === 'ForceOff' ? 'Off' : 'On', Actions });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  server.unref();
  return { port: (server.address() as AddressInfo).port, resets, close: () => server.close() };
}
