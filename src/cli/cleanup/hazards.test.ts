import { expect, it } from '@jest/globals';
import { orderHazard, powerHazard } from './hazards.js';
import { withoutWork } from './removal.js';

const node = (ready: string, bootID = 'old') => ({
  metadata: { name: 'a' },
  status: { conditions: [{ type: 'Ready', status: ready }], nodeInfo: { bootID } },
});

it.each([
  { name: 'is still to be switched on', restore: 'Owed', node: node('Unknown'), refused: true },
  { name: 'is still to be switched on, and not yet marked down', restore: 'Owed', node: node('True'), refused: true },
  { name: 'could not be switched on', restore: 'Abandoned', node: node('Unknown'), refused: true },
  { name: 'could not be switched on, and has lost its Node', restore: 'Abandoned', node: undefined, refused: true },
  { name: 'was switched on by somebody else', restore: 'Abandoned', node: node('True'), refused: false },
  { name: 'was switched on', restore: 'Done', node: node('Unknown'), refused: false },
  { name: 'is meant to stay off', restore: 'Never', node: node('Unknown'), refused: false },
])('judges a machine that $name', ({ restore, node, refused }) => {
  const status = { fencing: { nodeName: 'a', switched: [{ path: '', restore }] } };
  const hazard = powerHazard({ metadata: { namespace: 'ns', name: 'r' }, status }, () => node);
  expect(hazard).toBe(refused ? 'a may be switched off (remediation ns/r)' : undefined);
});

const work = { bootId: 'old', requestId: 'asked' };
const claim = { orderId: 'o' };
const record = (status: object) => ({ metadata: { name: 'a' }, status: { work, order: { id: 'o' }, ...status } });

it.each([
  { name: 'is unclaimed', status: {}, node: node('True'), refused: false },
  { name: 'follows a claimed one', status: { agent: { claim: { orderId: 'x' } } }, node: node('True'), refused: false },
  { name: 'was just claimed', status: { agent: { claim } }, node: node('True'), refused: true },
  { name: 'has taken the node down', status: { work: { ...work, claimed: true } }, node: node('False'), refused: true },
  { name: 'has booted the node', status: { agent: { claim } }, node: node('False', 'new'), refused: true },
  { name: 'has brought the node back', status: { agent: { claim } }, node: node('True', 'new'), refused: false },
  {
    name: 'has a result',
    status: { agent: { claim: { ...claim, result: 'Failed' } } },
    node: node('True'),
    refused: false,
  },
  { name: 'has timed out', status: { agent: { claim }, failure: {} }, node: node('False'), refused: false },
  { name: 'has lost its Node', status: { agent: { claim } }, node: undefined, refused: false },
])('judges an order that $name', ({ status, node, refused }) => {
  expect(orderHazard(record(status), node)).toBe(refused ? 'a is carrying out an order' : undefined);
});

it('counts a request as handled only if its order was claimed', () => {
  expect(withoutWork(record({ handledRequest: 'earlier' }))).toEqual({ phase: 'Idle', handledRequest: 'earlier' });
  expect(withoutWork(record({ agent: { claim } }))).toEqual({
    phase: 'Idle',
    handledRequest: 'asked',
    agent: { claim },
  });
});
