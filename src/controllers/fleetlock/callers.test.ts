import { expect, it } from '@jest/globals';
import { Callers, callerSource, clientIdOf, isAddressOf } from './callers.js';

const [MACHINE_ID, ID] = ['1c09ca98649c4c7abc779cd04c96812e', '978a225b3d7b40e9acd7ce9b62f68444'];

function node({ name = 'a', machineID = MACHINE_ID, annotations = {} }) {
  const addresses = [
    { type: 'InternalIP', address: '192.0.2.1' },
    { type: 'InternalIP', address: '2001:db8:0:0::1' },
    { type: 'ExternalIP', address: 'nonsense' },
    { type: 'Hostname', address: '192.0.2.9' },
  ];
  const spec = { podCIDRs: ['10.244.3.0/24'] };
  return callerSource.trim({ metadata: { name, annotations }, spec, status: { addresses, nodeInfo: { machineID } } });
}

it.each([
  { machineID: MACHINE_ID, id: ID },
  { machineID: '', id: undefined },
  { machineID: 'z'.repeat(32), id: undefined },
])('finds the ID of the machine "$machineID"', ({ machineID, id }) => {
  expect(clientIdOf(node({ machineID }))).toBe(id);
});

const flannel = { 'flannel.alpha.coreos.com/backend-type': 'vxlan' };
it.each([
  { caller: '192.0.2.1', is: true },
  { caller: '2001:db8::1', is: true },
  { caller: '192.0.2.2', is: false },
  { caller: '192.0.2.9', is: false },
  { caller: '', is: false },
  { caller: '10.244.3.0', is: false },
  { caller: '10.244.3.0', annotations: flannel, is: true },
  { caller: '10.244.3.1', annotations: flannel, is: true },
  { caller: '10.244.3.2', annotations: flannel, is: false },
  { caller: '10.1.0.7', annotations: { 'projectcalico.org/IPv4VXLANTunnelAddr': '10.1.0.7' }, is: true },
  { caller: '10.244.3.77', podCidrs: true, is: true },
  { caller: '10.244.4.77', podCidrs: true, is: false },
])('takes $caller for the node: $is', ({ caller, annotations, podCidrs = false, is }) => {
  expect(isAddressOf(node({ annotations }), caller, podCidrs)).toBe(is);
});

it('refuses an ID for as long as two Nodes share it', () => {
  const callers = new Callers(false);
  const [a, clone] = [node({}), node({ name: 'clone' })];
  callers.update('a', a, undefined);
  callers.update('clone', clone, undefined);
  expect(() => callers.identify(ID, '192.0.2.1')).toThrow('Several Nodes');
  callers.update('clone', node({ name: 'clone', machineID: 'f'.repeat(32) }), clone);
  expect(callers.identify(ID, '192.0.2.1')).toBe('a');
  callers.update('a', undefined, a);
  expect(() => callers.identify(ID, '192.0.2.1')).toThrow('No Node');
});
