import { expect, it } from '@jest/globals';
import { systemClock as clock } from '../../utils/clock.js';
import { askNode } from './ask.js';
import { Logins } from './logins.js';

const REFUSED = { power: 'Unknown', failure: { cause: 'LoginRefused', message: '401' } };
const NAMES = ['a', 'b', 'c', 'd', 'e'];

/** Checks all nodes at once. The device of each node in `refusing` refuses its login. */
async function round({ refusing = NAMES, hostOf = () => 'pdu', passwordOf = () => 'secret', earlier }) {
  const asked = [];
  const status = async ({ node: { name } }) => {
    asked.push(name);
    return refusing.includes(name) ? REFUSED : { power: 'On' };
  };
  const services = { clock, nodes: new Map(), settings: { driver: { open: async () => ({ status, close() {} }) } } };
  const options = { facts: {}, machines: { records: new Map() }, logins: new Logins(), earlier };
  const check = (name) => {
    const device = { node: { name }, location: { host: hostOf(name) }, options: {}, secrets: [passwordOf(name)] };
    return askNode(services, { node: name, main: { path: '', result: device }, fallbacks: [] }, options);
  };
  const reports = await Promise.all(NAMES.map(check));
  const refused = NAMES.filter((_, index) => reports[index].result === 'LoginRefused');
  return { asked: asked.sort().join(''), refused: refused.join('') };
}

it.each([
  { name: 'sends a refused login to a shared device only twice', given: {}, asked: 'ab', refused: 'abcde' },
  { name: 'goes on after a refusal for one plug', given: { refusing: ['a'] }, asked: 'abcde', refused: 'a' },
  { name: 'trusts a login that has worked', given: { refusing: ['b', 'c', 'd'] }, asked: 'abcde', refused: 'bcd' },
  { name: 'asks each BMC', given: { hostOf: (name) => name }, asked: 'abcde', refused: 'abcde' },
  { name: 'tries each password', given: { passwordOf: (name) => name }, asked: 'abcde', refused: 'abcde' },
  {
    name: 'between full rounds, asks a busy device again, but none that may have refused its login',
    given: { refusing: [], earlier: { a: { result: 'LoginRefused' }, b: { result: 'Failed' }, c: { result: 'Busy' } } },
    asked: 'cde',
    refused: 'a',
  },
])('$name', async ({ given, asked, refused }) => {
  expect(await round(given)).toEqual({ asked, refused });
});
