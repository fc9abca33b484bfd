import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { metadataXml } from '../../test/support/scripted-fence-agent.js';
import { agentInput } from './agents/input.js';
import { parseMetadata } from './agents/parse-metadata.js';
import { pinDevice, resolveDevice } from './device.js';

const agent = 'fence_script';
const encoded = (values = {}) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));

function resolve({
  shared,
  own = { '--plug': '7' },
  sharedSecret,
  nodeSecret,
  allowed = [],
  actions,
  nodeName = 'n1',
}) {
  const nodeparameters = Object.fromEntries(Object.entries(own).map(([key, value]) => [key, { n1: value }]));
  const spec = { agent, sharedparameters: shared, nodeparameters };
  const target = { agent, nodeName, allowedOptions: allowed, metadata: parseMetadata(metadataXml(actions)) };
  const pinned = pinDevice({ path: '', device: spec }, target);
  const sources = { spec, sharedSecret: encoded(sharedSecret), nodeSecret: encoded(nodeSecret) };
  return 'faults' in pinned ? pinned : resolveDevice(pinned, sources, target);
}

it.each([
  { name: "a node's value wins", given: { shared: { '--plug': '1' } }, want: { plug: '7' } },
  { name: 'old and short names', given: { shared: { port: '1' }, own: { '-n': '2' } }, want: { plug: '2' } },
  {
    name: 'the name template',
    given: { shared: { '--ip': 'bmc- {{- .NodeName }}.lan' }, own: {} },
    want: { ip: 'bmc-n1.lan' },
  },
  {
    name: "no template in a node's value",
    given: { own: { '--plug': '{{.NodeName}}' } },
    want: { plug: '{{.NodeName}}' },
  },
  {
    name: "a node's Secret alone",
    given: { own: {}, sharedSecret: { '--ip': 'a' }, nodeSecret: { '--ip': 'b\r\n' } },
    want: { ip: 'b' },
  },
  {
    name: 'braces in a password',
    given: { sharedSecret: { '--password': 'a{{b' } },
    want: { plug: '7', password: 'a{{b' },
  },
  { name: 'a bare switch', given: { shared: { '--ssl-insecure': '' } }, want: { plug: '7', ssl_insecure: '1' } },
  {
    name: 'a switch that is off',
    given: { shared: { '--ssl-insecure': 'false', '--lanplus': '0' } },
    want: { plug: '7', lanplus: '0' },
  },
  {
    name: 'an allowed script',
    given: { shared: { password_script: 'x' }, allowed: ['--password-script'] },
    want: { plug: '7', password_script: 'x' },
  },
])('options: $name', ({ given, want }) => {
  expect(resolve(given).options).toEqual(want);
});

it.each([
  { given: { sharedSecret: { port: '1' } }, says: 'is set both here and in a Secret' },
  { given: { shared: { '--plug': '1', port: '2' } }, says: 'is the same option as --plug' },
  { given: { nodeSecret: { '--password': 'hunter2\naction=on' } }, says: 'holds a line break' },
  { given: { nodeSecret: { '--password': 'K\xf6ln' } }, says: 'is not UTF-8' },
  { given: { shared: { '--password=hunter2': '' } }, says: 'has no option "--password…"' },
  { given: { shared: { '--missing-as-off': '' } }, says: 'reports a machine that it cannot find as off' },
  { given: { shared: { '--ssh-path': '/bin/x' } }, says: 'can run any program' },
  { given: { shared: { '--ip': '-oProxyCommand=x' } }, says: 'starts with a dash' },
  { given: { own: { '--plug': '' } }, says: 'needs a value' },
  { given: { own: { '--delay': '5', '--password': 'hunter2' } }, says: 'no option is specific to node n1' },
  { given: { own: {}, nodeSecret: { '--username': 'n1-admin' } }, says: 'no option is specific to node n1' },
  { given: { actions: ['on!', 'off', 'status'] }, says: 'cuts a node off and cannot reboot it' },
  { given: { nodeName: 'constructor' }, says: 'no option is specific to node constructor' },
])('refuses what $says', ({ given, says }) => {
  const { faults } = resolve(given);
  expect(faults).toEqual([{ path: expect.any(String), message: expect.stringContaining(says) }]);
  expect(JSON.stringify(faults)).not.toContain('hunter2');
});

describe('the way to fence', () => {
  it.each([
    { name: 'by default', given: {}, want: ['reboot', 'Power', 'off'] },
    { name: 'with an empty action', given: { shared: { '--action': '' } }, want: ['reboot', 'Power', 'off'] },
    { name: 'with the action in a Secret', given: { sharedSecret: { action: 'off' } }, want: ['off', 'Power', 'off'] },
    {
      name: 'with method=cycle',
      given: { shared: { '--method': 'cycle' } },
      want: ['reboot', 'Unconfirmed', 'reboot'],
    },
    { name: 'with no status', given: { actions: ['on', 'off', 'reboot'] }, want: ['reboot', 'Unconfirmed', 'reboot'] },
  ])('$name', ({ given, want }) => {
    const { action, method, command } = resolve(given);
    expect([action, method, command]).toEqual(want);
  });
});

it('either refuses a value or hands it to the agent unchanged, on a line of its own', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a="\' \t\n\r\0#{}é\u2028'), minLength: 1 });
  const holds = (password: string) => {
    const { options } = resolve({ own: { '--plug': '7', '--password': password } });
    if (!options) return expect(password).toMatch(/[\n\r\0]/);
    // As the agents' common library reads its input.
    const lines = agentInput(options, 'status')
      .trimEnd()
      .split(/[\n\r]/);
    const read = lines.map((line) => line.trim().replace(/^(\w+)="([^]*)"$/, '$1=$2'));
    expect(read).toEqual(['plug=7', `password=${password}`, 'action=status']);
  };
  fc.assert(fc.property(text, holds), { seed: 1, numRuns: 300 });
});
