import { expect, it } from '@jest/globals';
import { listen, parseBindAddress, routeServer } from './http-server.js';

it.each([
  { text: ':8080', want: { port: 8080 } },
  { text: '127.0.0.1:65535', want: { host: '127.0.0.1', port: 65_535 } },
  { text: '[::1]:80', want: { host: '::1', port: 80 } },
  ...['', '8080', ':65536', '::1:80', 'http://a:80', 'a:80/x', ':-1'].map((text) => ({ text, want: undefined })),
])('reads the address $text', ({ text, want }) => {
  expect(parseBindAddress(text)).toEqual(want);
});

it('serves its routes until the signal aborts, and names the flag of an address that is taken', async () => {
  const stop = new AbortController();
  const server = routeServer({ '/ok': () => ({ body: 'fine' }), '/bad': () => Promise.reject(new Error('broken')) });
  await listen(server, { host: '127.0.0.1', port: 0 }, '--address', stop.signal);
  const { port } = server.address();
  const get = async (path: string) => {
    const reply = await fetch(`http://127.0.0.1:${port}${path}`);
    return `${reply.status} ${(await reply.text()).trim()}`;
  };
  try {
    const replies = await Promise.all(['/ok?verbose', '/bad', '/other'].map(get));
    expect(replies).toEqual(['200 fine', '500 broken', '404 not found']);
    const second = listen(routeServer({}), { host: '127.0.0.1', port }, '--second', stop.signal);
    await expect(second).rejects.toThrow(/cannot listen on --second: .*EADDRINUSE/);
  } finally {
    stop.abort();
  }
  expect(server.listening).toBe(false);
});
