import { expect, it } from '@jest/globals';
import { TooLargeError } from '../utils/read-bounded.js';
import { list } from './list.js';

const resource = { apiVersion: 'v1', kind: 'Widget', plural: 'widgets', namespaced: false };
const all = Array.from({ length: 400 }, (_, i) => ({ metadata: { name: `w${i}` } }));

/** From the 300th object on, a reply has room for this many. */
const server = (room: number) => ({
  async listPage(_resource, { limit, continue: token = '0' }) {
    const [from, to] = [Number(token), Number(token) + limit];
    if (to > 300 && limit > room) throw new Error('too large', { cause: new TooLargeError(1) });
    return { items: all.slice(from, to), resourceVersion: '1', continue: to < all.length ? String(to) : undefined };
  },
});

it.each([100, 1])('goes on with smaller pages when a reply has room for %i', async (room) => {
  expect(await list(server(room), resource)).toEqual(all);
});

it('gives up when one object is too large', async () => {
  await expect(list(server(0), resource)).rejects.toThrow('too large');
});
