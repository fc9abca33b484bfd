import { once } from 'node:events';
import type { Server } from 'node:http';
import { connect, type Socket } from 'node:net';
import { afterEach, expect, it } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { recordedLog } from '../../../test/support/recorded-log.js';
import { Registry } from '../../utils/metrics.js';
import { FleetLockServer } from './server.js';

/** The server has no API, so this is its answer to a call that passes every limit. */
const TAKEN = '503 The controller is starting';

let server: Server;
afterEach(() => {
  server.closeAllConnections();
  server.close();
});

/** No connection times out unless the test asks for that. */
async function serve() {
  ({ server } = new FleetLockServer({ clock: new ManualClock(), log: recordedLog(), registry: new Registry() }, {}));
  const usual = { headers: server.headersTimeout, request: server.requestTimeout, connections: server.maxConnections };
  const limits = { headersTimeout: 0, requestTimeout: 0, connectionsCheckingInterval: 5 };
  await once(Object.assign(server, limits).listen(0, '127.0.0.1'), 'listening');
  return usual;
}

/** Gives both ends, once the server has seen the connection. */
async function open(localAddress = '127.0.0.1'): Promise<{ client: Socket; accepted: Socket }> {
  const client = connect({ port: server.address().port, host: '127.0.0.1', localAddress }).on('error', () => undefined);
  const [accepted] = await once(server, 'connection');
  return { client, accepted };
}

async function send(text: string, from?: string): Promise<string> {
  const { client, accepted } = await open(from);
  if (accepted.destroyed) return 'cut off';
  client.write(text);
  let reply = '';
  for await (const chunk of client) {
    reply += String(chunk);
    const [, status, value] = /^HTTP\/1.1 (\d+).*"value":"(.*)"}/s.exec(reply) ?? [];
    if (status) return `${status} ${value}`;
  }
  return reply;
}

function call({ size = 0, group = 'default', isChunked = false } = {}): string {
  const body = JSON.stringify({ client_params: { id: 'id', group } }).padEnd(size);
  const rest = isChunked
    ? ['transfer-encoding: chunked', '', body.length.toString(16), body, '0', '', '']
    : [`content-length: ${body.length}`, '', body];
  return ['POST /v1/pre-reboot HTTP/1.1', 'host: test', 'fleet-lock-protocol: true', ...rest].join('\r\n');
}

it.each([false, true])('takes a body of 4 KiB and no more (chunked: %s)', async (isChunked) => {
  await serve();
  expect(await send(call({ size: 4096, isChunked }))).toBe(TAKEN);
  expect(await send(call({ size: 4097, isChunked }))).toBe('413 The body is larger than 4096 bytes');
});

it.each(['my_group', '', 'g'.repeat(254)])('says what is wrong with a group (%#)', async (group) => {
  await serve();
  expect(await send(call({ group }))).toMatch(/^400 The group must be/);
});

it('takes 32 connections from one address, without shutting out another', async () => {
  await serve();
  const first = await open();
  for (let count = 1; count < 32; count++) expect((await open()).accepted.destroyed).toBe(false);
  expect(await send(call())).toBe('cut off');
  expect(await send(call(), '127.0.0.2')).toBe(TAKEN);

  first.client.end();
  await once(first.accepted, 'close');
  expect(await send(call())).toBe(TAKEN);
});

it('limits all connections, and refuses a call that is too slow in the form of the protocol', async () => {
  const usual = await serve();
  server.once('request', () => (server.requestTimeout = 1));
  expect(usual).toEqual({ headers: 5000, request: 5000, connections: 2048 });
  expect(await send(call().slice(0, -1))).toBe('400 The call is not whole and valid HTTP');
});
