import { expect, it } from '@jest/globals';
import { connect } from 'node:net';
import { eventually } from '../wait.js';
import { KubeletPort } from './kubelet-port.js';
import { Cable } from './sockets.js';

const tryPort = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(socket.destroy() && 'open'));
    socket.on('error', ({ code }) => resolve(code));
  });

it.each([
  ["a kubelet's port", async (signal) => (await KubeletPort.open(signal)).port],
  ['a cable', (signal) => new Cable().listen(1, signal)],
])('closes %s that was still opening when the lab stopped', async (_what, open) => {
  const stop = new AbortController();
  const opening = open(stop.signal);
  stop.abort();
  const port = await opening;
  await eventually(async () => expect(await tryPort(port)).toBe('ECONNREFUSED'), { timeoutMs: 3000 });
});
