import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { remediationSpec } from '../../src/api/remediation.js';
import { InstalledAgents } from '../../src/fence/agents/installed.js';
import { unmetRequirement } from '../../src/fence/agents/requirements.js';
import type { AgentMetadata } from '../../src/fence/metadata.js';
import { chooseProcedure } from '../../src/fence/method.js';
import { isCredential, optionName, optionProblem } from '../../src/fence/options.js';
import { REDFISH_AGENT, REDFISH_METADATA } from '../../src/fence/redfish/options.js';
import { checkRemediationSpec } from '../../src/fence/spec-check.js';
import { projectPath } from '../../src/lab/project.js';
import { systemClock } from '../../src/utils/clock.js';

// Agents for hardware and hypervisors. Those for a cloud are never run: their libraries may look for its metadata service.
const LOCAL =
  /^fence_(alom|amt|apc|bladecenter|brocade|cdu|cisco|crosslink|cyberpower|docker|drac|dummy|eaton|emerson|eps|hds|hpblade|ibmblade|ibmz|idrac|ifmib|ilo|imm|intelmodular|ipdu|ipmilan|kdump|ldom|lindypdu|lpar|mpath|netio|powerman|pve|raritan|rcd|redfish|rhevm|rsa|rsb|sanbox|sbd|scsi|tripplite|vbox|virsh|vmware($|_rest|_soap)|wti|xenapi|zvm)/;
const names = readdirSync('/usr/sbin').filter((name) => LOCAL.test(name));
const all = new Map<string, AgentMetadata>();

beforeAll(async () => {
  const agents = new InstalledAgents(systemClock);
  for (const name of names) all.set(name, (await agents.metadata(name))!);
});

it('reads the options and actions of every installed agent', () => {
  expect(names.length).toBeGreaterThan(20);
  for (const [agent, metadata] of all) {
    const rules = { agent, metadata, allowedOptions: [] };
    const misread = metadata.options.filter(({ name, longOption }) => optionName(longOption, rules) !== name);
    const unguarded = metadata.options.filter(
      ({ name }) => name.endsWith('_script') && optionProblem(name, 'x', rules) === undefined,
    );
    expect({ agent, misread, unguarded }).toEqual({ agent, misread: [], unguarded: [] });
    expect([agent, chooseProcedure({ agent, action: 'off' }, metadata), metadata.actions]).toEqual([
      agent,
      metadata.actions.includes('off') ? expect.objectContaining({ command: 'off' }) : expect.any(String),
      expect.arrayContaining(['metadata']),
    ]);
  }
});

it.each([
  { agent: 'fence_ipmilan', action: 'reboot', want: { method: 'Power', command: 'off' } },
  { agent: 'fence_redfish', action: 'reboot', want: { method: 'Power', command: 'off' } },
  { agent: 'fence_apc_snmp', action: 'reboot', want: { method: 'Power', command: 'off' } },
  { agent: 'fence_scsi', action: 'off', want: { method: 'Fabric', canSwitchOn: false } },
  { agent: 'fence_ifmib', action: 'off', want: { method: 'Fabric', canSwitchOn: false } },
  { agent: 'fence_sbd', action: 'reboot', want: { method: 'Unconfirmed', command: 'reboot' } },
  { agent: 'fence_rcd_serial', action: 'reboot', want: { method: 'Unconfirmed', command: 'reboot' } },
  { agent: 'fence_kdump', action: 'reboot', want: { method: 'Unconfirmed', command: 'off' } },
] as const)('drives $agent by $want.method', ({ agent, action, want }) => {
  expect(chooseProcedure({ agent, action }, all.get(agent)!)).toMatchObject(want);
});

it.each([
  { agent: 'fence_ilo', options: {}, needs: 'gnutls-cli' },
  { agent: 'fence_apc', options: {}, needs: 'telnet' },
  { agent: 'fence_apc', options: { ssh: '1' }, needs: 'ssh' },
  { agent: 'fence_wti', options: {}, needs: 'telnet' },
  { agent: 'fence_amt', options: {}, needs: 'amttool' },
  { agent: 'fence_virsh', options: {}, needs: 'ssh' },
  { agent: 'fence_ipmilan', options: {}, needs: 'ipmitool' },
  { agent: 'fence_ipmilan', options: { ipmitool_path: '/opt/ipmitool' } },
  { agent: 'fence_redfish', options: {} },
])('with no helper installed, $agent with $options needs $needs', ({ agent, options, needs }) => {
  const metadata = all.get(agent)!;
  const missingPrograms = metadata.options.map(({ name }) => name).filter((name) => name.endsWith('_path'));
  const unmet = unmetRequirement(agent, options, {
    ...metadata,
    installation: { missingPrograms, isInPodNetwork: true },
  });
  expect(unmet).toEqual(needs && expect.stringContaining(`needs /usr/bin/${needs},`));
});

it('gives the built-in Redfish driver every option of fence_redfish, in every spelling', () => {
  const rules = { agent: REDFISH_AGENT, metadata: REDFISH_METADATA, allowedOptions: [] };
  const theirs = all.get('fence_redfish')!.options.filter(({ name }) => !['help', 'version'].includes(name));
  const misread = theirs.flatMap(({ name, aliases }) => aliases.filter((alias) => optionName(alias, rules) !== name));
  expect([theirs.length > 20, misread]).toEqual([true, []]);
});

it('knows every spelling of a password for a credential', () => {
  const rules = { agent: 'fence_ipmilan', metadata: all.get('fence_ipmilan'), allowedOptions: [] };
  const keys = ['--password', 'passwd', '-p', '--hexadecimal-kg', '--username'];
  expect(keys.map((key) => isCredential(optionName(key, rules)!))).toEqual([true, true, true, true, false]);
});

it.each(['ipmi', 'redfish'])('the real agents have the options of the %s sample', async (name) => {
  const { spec } = parse(readFileSync(projectPath(`config/samples/fence-${name}.yaml`), 'utf8')).spec.template;
  // Whether this machine has their helper programs is not the sample's business.
  const metadata = async (agent: string) => ({ ...all.get(agent)!, installation: undefined });
  expect(await checkRemediationSpec(remediationSpec.parse(spec), { metadata })).toEqual([]);
});
