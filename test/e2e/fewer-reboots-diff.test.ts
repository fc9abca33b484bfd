import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { EXECUTABLE } from '../../src/lab/project.js';

const cwd = mkdtempSync(join(tmpdir(), 'rekindle-'));
afterAll(() => rmSync(cwd, { recursive: true }));

const SAMPLE = resolve('config/samples/rules-debian.yaml');
const policy = (name, rules) => `kind: RebootPolicy\nmetadata: {name: ${name}}\nspec:\n  rules:\n    - ${rules}\n`;
const machineConfig = (spec) => `kind: MachineConfig\nspec: ${JSON.stringify(spec)}\n`;
const files = {
  'old/etc/containerd/config.toml': 'one',
  'same/etc/containerd/config.toml': 'one',
  'live/etc/containerd/config.toml': 'two',
  'live/etc/containerd/certs.d/docker.io/hosts.toml': '',
  'reboot/etc/containerd/config.toml': 'one',
  'reboot/etc/\u001b[2Jfstab': '',
  'old.yaml': machineConfig({}),
  'unit.yaml': machineConfig({ config: { systemd: { units: [{ name: 'a.service' }] } } }),
  'broken.yaml': machineConfig({ fips: 'maybe' }),
  'two.yaml': `${policy('a', '{units: [a], actions: [{type: DaemonReload}]}')}---\n${policy('b', '{units: [b], actions: [{type: None}]}')}`,
  'typo.yaml': policy('a', '{files: [/a], change: [Added], actions: [{type: None}]}'),
  'contradiction.yaml': policy('a', '{files: [/a], actions: [{type: None}, {type: Drain}]}'),
  'kernel.yaml': policy('a', '{packages: [linux-base], actions: [{type: None}]}'),
  'relative.yaml': policy('a', '{files: [a], actions: [{type: None}]}'),
};
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(cwd, name)), { recursive: true });
  writeFileSync(join(cwd, name), text);
}

function diff(line) {
  const args = [EXECUTABLE, 'diff', '--policy', SAMPLE, ...line.split(' ')];
  return new Promise((done) => {
    execFile(process.execPath, args, { cwd }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

it('shows each change with the rule that decided it', async () => {
  const { code, stdout } = await diff('old live');
  expect(code).toBe(0);
  expect(stdout.replace(/ {2,}/g, ' | ').split('\n')).toEqual([
    'CHANGE | OF | DECIDED BY',
    'Added | /etc/containerd/certs.d/docker.io/hosts.toml | rules[0]: None',
    'Modified (content) | /etc/containerd/config.toml | rules[1]: Drain, Restart containerd.service',
    '',
    'Actions: Drain, Restart containerd.service',
    '',
  ]);
});

it('tells nothing, live and reboot apart by the exit code', async () => {
  const [same, live, reboot] = await Promise.all(
    ['same', 'live -o json', 'reboot'].map((rest) => diff(`--exit-code old ${rest}`)),
  );
  expect([same.code, live.code, reboot.code]).toEqual([0, 2, 3]);
  expect(JSON.parse(live.stdout).actions).toEqual([{ type: 'Drain' }, { type: 'Restart', unit: 'containerd.service' }]);
  expect(reboot.stdout).toMatch(/\/etc\/ \[2Jfstab +no rule: Reboot/);
});

it('warns of a rule that swallows a kernel, which the sample has not', async () => {
  const [kernel, sample] = await Promise.all([diff('old same --policy kernel.yaml'), diff('old same')]);
  expect([kernel.code, sample.stderr]).toEqual([0, '']);
  expect(kernel.stderr).toContain('warning: spec.rules[0].packages[0]: covers linux-base');
});

it('compares MachineConfigs', async () => {
  const { stdout } = await diff('old.yaml unit.yaml --policy two.yaml --policy-name a -o json');
  const changes = [{ kind: 'Unit', name: 'a.service', change: 'Added', rules: [0] }];
  expect(JSON.parse(stdout)).toEqual({ actions: [{ type: 'DaemonReload' }], changes });
});

it.each([
  { line: 'missing old', want: 'cannot read OLD: missing: there is no such file or folder' },
  { line: 'old.yaml broken.yaml', want: 'cannot read NEW: broken.yaml:2: spec.fips: ' },
  { line: 'typo.yaml old.yaml', want: 'cannot read OLD: typo.yaml must be a folder or hold one MachineConfig' },
  { line: 'old old.yaml', want: 'cannot compare the folder old with the MachineConfig old.yaml' },
  { line: 'old same --policy old.yaml', want: 'old.yaml: it holds no RebootPolicy' },
  { line: 'old same --policy two.yaml', want: 'Choose one with --policy-name' },
  { line: 'old same --policy typo.yaml', want: 'typo.yaml:5: spec.rules[0].change' },
  {
    line: 'old same --policy contradiction.yaml',
    want: 'contradiction.yaml:5: spec.rules[0].actions: None and Reboot',
  },
  { line: 'old same --policy relative.yaml', want: 'spec.rules[0].files[0]: must be an absolute path' },
])('gives an error and no plan for $line', async ({ line, want }) => {
  expect(await diff(line)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(want) });
});
