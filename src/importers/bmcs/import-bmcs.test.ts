import { expect, it } from '@jest/globals';
import { importBmcs } from './import-bmcs.js';

const run = (text: string, more = {}) => importBmcs(text, { name: 'bmcs', namespace: 'ns', agent: 'redfish', ...more });
const specs = (text: string, more = {}) => run(text, more).templates.map(({ spec }) => spec.template.spec);
const CLEAN = 'node,address,username,password\nw1,192.0.2.1,admin,007\nw2,bmc-2,admin,"a,b"\n';

it('puts passwords into Secrets only, as text', () => {
  const { secrets, templates, errors, warnings } = run(CLEAN);
  expect(secrets.map(({ metadata, stringData }) => [metadata.name, stringData])).toEqual([
    ['bmcs.w1', { '--username': 'admin', '--password': '007' }],
    ['bmcs.w2', { '--username': 'admin', '--password': 'a,b' }],
  ]);
  expect([templates[0].spec.template.spec, errors, warnings]).toEqual([
    {
      ...{ agent: 'fence_rekindle_redfish', remediationStrategy: 'Automatic' },
      nodeSecretNames: { w1: 'bmcs.w1', w2: 'bmcs.w2' },
      nodeparameters: { '--ip': { w1: '192.0.2.1', w2: 'bmc-2' } },
    },
    [],
    [],
  ]);
});

it.each([
  ['semicolons', 'node;address;username;password\r\nw1;192.0.2.1;admin;007\r\nw2;bmc-2;admin;a,b\r\n'],
  ['tabs and old line ends', 'node\taddress\tusername\tpassword\rw1\t192.0.2.1\tadmin\t007\rw2\tbmc-2\tadmin\ta,b'],
  ['a title', `Node\n"Rack 4; BMCs, as of May",,,\n,,,\n${CLEAN}`],
  ['a title with quotes', `"19"" rack"\n${CLEAN}`],
  ['other letter case', CLEAN.replace('node,address', ' Node,ADDRESS').replace('w2,bmc', 'W2,BMC')],
  ['empty rows and comments', CLEAN.replace('w2', ',,,\n\n# spare\nw2') + ' ,,,\n'],
  ['a margin and another order', ',password,address,node,username,\n,007,192.0.2.1,w1,admin,\n,"a,b",bmc-2,w2,admin,'],
  ['padding', 'node; address; username; password\nw1; 192.0.2.1; admin; 007\nw2; bmc-2; admin; a,b'],
  ['two files joined', CLEAN.replace('w2', 'node,address,username,password\nw2')],
  ['URLs', CLEAN.replace('bmc-2', 'https://bmc-2/redfish/v1/')],
])('reads a file with %s like a clean one', (_name, text) => {
  expect(run(text)).toEqual(run(CLEAN));
});

it.each([
  ['', 1, 'no header was found'],
  ['Title\n\nnode,ip\nw1,a', 3, 'the column address is missing'],
  ['node,address,Node\nw1,a,w2', 1, 'the column node appears twice'],
  ['node,address\n', 1, 'no row follows'],
  ['node,address,notes\nw1,a,"two\nlines"\n\nW1,b,', 5, 'node w1 is also on line 2'],
  ['node,address\nw1,BMC.\nw2,https://bmc:443', 3, 'w2 has the same address as w1 on line 2'],
  ['node,address\nw1,2001:db8::1\nw2,[2001:DB8:0::1]', 3, 'the same address'],
  ['node,address\nw1,c/redfish/v1/Systems/1\nw2,c', 3, 'the same address'],
  ['node,address\nw1,192.0.2.010', 2, 'without leading zeros'],
  ['node,address\nw1,192168100101', 2, 'must be a host name'],
  ['node,address\nw1,https://admin:hunter2@a', 2, 'must be a host name'],
  ['node,address\nw1,', 2, 'the address is empty'],
  ['node,address,port\nw1,a:1,2', 2, 'different ports'],
  ['node,address,port\nw1,a,hunter2', 2, 'the port must be a number'],
  ['node,address,password\nw1,a,x,hunter2', 2, 'more cells than the header'],
  ['node,address,password,notes\nw1,a,x,\nw2,b,x,hunter2,', 3, 'more cells than the header'],
  ['node,address,password,agent\nw1,a,x,hunter2', 2, 'the agent must be'],
  ['node,address,password\nw1,a,"hunter2\nw2,b,x', 2, 'a quote is not closed'],
  ['node,address,password\nw1,a,"hunter2\naction=on"', 2, 'a line break'],
  ['node,address,password\nw1,a,hunter2\nw2,b,', 3, 'the password is empty'],
])('refuses %j at line %i: %s', (text, line, says) => {
  const { errors, templates, secrets } = run(text);
  expect([errors, templates, secrets]).toEqual([[{ line, message: expect.stringContaining(says) }], [], []]);
  expect(errors[0].message).not.toContain('hunter2');
});

it.each([
  ['node,address,pasword\nw1,a,x', 'Did you mean password?'],
  ['node,address,password\nw1,a,1.23457E+11', 'a spreadsheet has changed it'],
  ['node,address,password\nw1,a,x ', 'ends with a space'],
])('warns of %j', (text, says) => {
  expect(run(text).warnings).toMatchObject([{ message: expect.stringContaining(says) }]);
});

it('makes a template for each agent, with one Secret for a common login', () => {
  const rows = [
    'w1,c/redfish/v1/Systems/1,x,,',
    'w2,c/redfish/v1/Systems/2,x,,',
    'w3,h,y,IPMI,9001',
    'w4,h:9002,y,ipmi,',
  ];
  const text = ['node,address,password,agent,port', ...rows].join('\n');
  expect(specs(text, { caCertificate: 'PEM' })).toMatchObject([
    {
      ...{ agent: 'fence_ipmilan', sharedSecretName: 'bmcs-ipmilan', sharedparameters: { '--lanplus': '' } },
      nodeparameters: { '--ip': { w3: 'h', w4: 'h' }, '--ipport': { w3: '9001', w4: '9002' } },
    },
    {
      ...{ sharedSecretName: 'bmcs-rekindle-redfish', sharedparameters: { '--ca-certificate': 'PEM' } },
      nodeparameters: { '--systems-uri': { w1: '/redfish/v1/Systems/1', w2: '/redfish/v1/Systems/2' } },
    },
  ]);
  expect(run(text).secrets.map(({ stringData }) => stringData)).toEqual([{ '--password': 'y' }, { '--password': 'x' }]);
});

it('gives an option to every agent, or to the one that it names', () => {
  const options = { 'ipmi:cipher': '3', 'fence_ipmilan:delay': '2', delay: '1' };
  expect(specs('node,address,agent\nw1,a,ipmi\nw2,b,', { options }).map((spec) => spec.sharedparameters)).toEqual([
    { '--lanplus': '', '--cipher': '3', '--delay': '2' },
    { '--delay': '1' },
  ]);
});

it('names a Secret for you to make if the file has no passwords', () => {
  const text = 'node,address,username\nw1,a,root';
  expect([specs(text), run(text).secrets]).toMatchObject([
    [{ sharedSecretName: 'bmcs', nodeparameters: { '--username': { w1: 'root' } } }],
    [],
  ]);
});

it('warns of a whole row that looks like a comment', () => {
  expect(run(`${CLEAN}#REF!,bmc-3,admin,x\n`).warnings).toMatchObject([{ line: 4 }]);
});
