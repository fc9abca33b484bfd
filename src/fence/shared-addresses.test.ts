import { expect, it } from '@jest/globals';
import { metadataXml } from '../../test/support/scripted-fence-agent.js';
import { levelsOf } from '../api/fencing-spec.js';
import { remediationSpec } from '../api/remediation.js';
import { findSharedAddresses } from './address.js';
import { parseMetadata } from './agents/parse-metadata.js';
import { pinDevice, resolveDevice } from './device.js';
import { checkRemediationSpec } from './spec-check.js';

const agent = 'fence_script';
const more = ['ipport', 'plug_separator', 'systems_uri'].map((name) => `<parameter name="${name}"/>`).join('');
const metadata = parseMetadata(metadataXml().replace('</parameters>', `${more}</parameters>`));
const target = (nodeName: string) => ({ agent, nodeName, metadata, allowedOptions: [] });
const ip = { a: 'bmc', b: 'bmc', c: 'other' };
const pdu = (a: string, b: string, shared = {}) => ({
  sharedparameters: { '--ip': 'pdu', ...shared },
  nodeparameters: { '--plug': { a, b, c: '9' } },
});

function refusedNodes(spec, sharedSecret?) {
  const isRefused = (node: string) =>
    levelsOf(spec)
      .flat()
      .some((placed) => 'faults' in pinDevice(placed, target(node), { spec, sharedSecret }));
  return ['a', 'b', 'c'].filter(isRefused);
}

it.each([
  { name: 'one host', given: { nodeparameters: { '--ip': ip }, sharedSecretName: 'login' } },
  { name: 'another letter case', given: { nodeparameters: { '--ip': { ...ip, b: 'BMC.' } } } },
  { name: 'two spellings of IPv6', given: { nodeparameters: { ip: { ...ip, a: 'fd00::A', b: '[fd00:0::a]' } } } },
  { name: 'two names of the option', given: { nodeparameters: { '--plug': { a: '1', c: '9' }, port: { b: '01' } } } },
  { name: 'the default port', given: { nodeparameters: { '--ip': ip, '--ipport': { a: '623' } } } },
  { name: 'only the logins differ', given: { nodeparameters: { '--ip': ip, '--password': { a: 'hunter2', b: 'x' } } } },
  { name: 'one Secret for both', given: { nodeSecretNames: { a: 'one', b: 'one', c: 'two' } } },
  { name: 'overlapping plugs', given: pdu('1,2', '2,3') },
  { name: 'another separator', given: pdu('1;2', '2', { '--plug-separator': ';' }) },
  {
    name: 'what a template gives',
    given: { sharedparameters: { ip: '{{.NodeName}}.bmc' }, nodeparameters: { ip: { a: 'b.bmc' }, delay: { b: '1' } } },
  },
  {
    name: 'the same plugs in a fallback',
    given: { ...pdu('1', '2'), fallbacks: [{ devices: [{ agent, ...pdu('1', '2') }] }] },
    isFine: true,
  },
  { name: 'plugs of their own', given: pdu('1,2', '12'), isFine: true },
  { name: 'systems of their own', given: { nodeparameters: { ip, systems_uri: { a: '/1', b: '/2' } } }, isFine: true },
  { name: 'ports of their own', given: { nodeparameters: { ip, ipport: { a: '6230', b: '6231' } } }, isFine: true },
  {
    name: 'Secrets of their own',
    given: { nodeparameters: { ip }, nodeSecretNames: { a: 'x', b: 'y' } },
    isFine: true,
  },
])('a shared address: $name', async ({ given, isFine }) => {
  const spec = remediationSpec.parse({ agent, ...given });
  const want = [
    { path: 'spec.nodeparameters', message: expect.stringContaining('nodes a and b have the same address') },
  ];
  expect(await checkRemediationSpec(spec)).toEqual(isFine ? [] : want);
  expect(await checkRemediationSpec(spec, { nodeName: 'c' })).toEqual([]);
  expect(refusedNodes(spec)).toEqual(isFine ? [] : ['a', 'b']);
});

it('refuses a plug that another device of the spec gives to another node', () => {
  const spec = { agent, ...pdu('1', '2'), fallbacks: [{ devices: [{ agent, ...pdu('2', '3') }] }] };
  expect(refusedNodes(spec)).toEqual(['a', 'b']);
});

it('lets a template in the shared Secret tell the nodes apart', async () => {
  const spec = remediationSpec.parse({ agent, sharedSecretName: 'login', nodeparameters: { ip } });
  expect(refusedNodes(spec, { plug: btoa('{{.NodeName}}') })).toEqual([]);
  expect(await checkRemediationSpec({ ...spec, agent: 'fence_virsh' })).toEqual([]);
});

it('finds an address that two Secrets hold', () => {
  const device = { agent, nodeSecretNames: { a: 'a', b: 'b', c: 'c' } };
  const entries = Object.entries(ip).map(([node, host]) => {
    const pinned = pinDevice({ path: '', device }, target(node));
    return { node, device: resolveDevice(pinned, { nodeSecret: { ip: btoa(host) } }, target(node)) };
  });
  expect([...findSharedAddresses(entries)].map(([{ node }, other]) => node + other)).toEqual(['ab', 'ba']);
});
