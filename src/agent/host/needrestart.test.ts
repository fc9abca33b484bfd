import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { systemClock as clock } from '../../utils/clock.js';
import { createLogger } from '../../utils/logger.js';
import { LinuxHost } from './linux-host.js';
import { Needrestart } from './needrestart.js';
import { directRunner } from './run-command.js';
import { stateFile } from './state-file.js';

const output = (...lines) => ['VER: 3.6', ...lines].map((line) => `NEEDRESTART-${line}\n`).join('');
const CURRENT = ['KCUR: 6.1', 'KEXP: 6.1', 'KSTA: 1'];
const RESTART = [{ type: 'Restart', unit: 'a' }];

let root;
const at = (name) => join(root, name);
const prints = (text, then = '') => {
  fs.writeFileSync(at('output'), text);
  fs.writeFileSync(at('needrestart'), `#!/bin/sh\n/bin/cat ${at('output')}\n${then}\n`, { mode: 0o700 });
};
beforeEach(() => void (root = fs.mkdtempSync(join(tmpdir(), 'rekindle-'))));
afterEach(() => fs.rmSync(root, { recursive: true }));

/** As after a start of the agent. It can run no program but the fake. */
function start() {
  const ports = { run: directRunner(clock, { PATH: root }), log: createLogger('silent') };
  const needrestart = new Needrestart(0, { ...ports, store: stateFile(at('attempts.json')) });
  return new LinuxHost(
    { sentinel: '/reboot-required', watchPaths: [], checkTimeoutMs: 0 },
    { ...ports, needrestart, clock, view: { root }, store: stateFile(at('baseline.json')), newId: () => 'salt' },
  );
}
const check = (host = start(), bootId = 'b1') => host.check(bootId, new AbortController().signal);
const due = async (...args) => (await check(...args))?.changes.map(({ kind, name }) => `${kind} ${name}`) ?? [];

it.each([
  { name: 'a clean host', lines: [...CURRENT, 'UCSTA: 1'], want: [] },
  { name: 'a container, whose kernel is not checked', lines: [], want: [] },
  { name: 'services', lines: ['SVC: b@1.service', 'SVC: a.service'], want: ['Unit a.service', 'Unit b@1.service'] },
  { name: 'systemd itself', lines: ['SVC: systemd-manager'], want: ['Other systemd-manager runs old code'] },
  { name: 'a name that is an option', lines: ['SVC: --now.service'], want: ['Other --now.service runs old code'] },
  { name: 'logins and containers', lines: ['SVC: systemd-user', 'SESS: a @ session #1', 'CONT: LXC a'], want: [] },
  { name: 'a key of a later version', lines: ['NEW: 1'], want: [] },
  { name: 'an old kernel', lines: ['KCUR: 6.1', 'KEXP: 99.2', 'KSTA: 3'], want: ['Other kernel 99.2 is installed'] },
])('reads $name', async ({ lines, want }) => {
  prints(output(...lines));
  expect(await due()).toEqual(want);
});

it('adds to what the sentinel asks for, and checks less often', async () => {
  prints(output('SVC: a.service'));
  fs.writeFileSync(at('reboot-required'), '');
  const host = start();
  expect((await check(host)).reason).toBe('/reboot-required asks for a reboot; stale: a.service');
  expect(host.checkPeriodMs).toBe(300_000);
});

it('does not take unknown for current', async () => {
  prints(output('KCUR: 6.1', 'KSTA: 0', 'UCSTA: 0'));
  const host = start();
  expect(await due(host)).toEqual([]);
  const { kernel, notes } = host.describeBoot();
  expect([kernel.next, ...notes]).toEqual([
    undefined,
    'needrestart cannot tell whether the kernel is current',
    'needrestart cannot tell whether the microcode is current',
  ]);
});

describe('is an error, even beside a sentinel,', () => {
  beforeEach(() => fs.writeFileSync(at('reboot-required'), ''));

  it.each([
    { name: 'no output', text: '', want: 'NEEDRESTART-VER is missing' },
    { name: 'prose', text: 'No services need to be restarted.\n', want: 'line 1 is "No services' },
    { name: 'a damaged line', text: `${output()}EEDRESTART-SVC: a.service\n`, want: 'line 2 is' },
    { name: 'a cut line', text: output('SVC: a.service').slice(0, -3), want: 'cut off' },
    { name: 'an unknown state', text: output('KSTA: 4'), want: 'NEEDRESTART-KSTA is "4"' },
    { name: 'two states', text: output('KSTA: 1', 'KSTA: 3'), want: 'more than once' },
    { name: 'a kernel with no state', text: output('KCUR: 6.1'), want: 'NEEDRESTART-KSTA is missing' },
    { name: 'a newer kernel with no name', text: output('KSTA: 3'), want: 'NEEDRESTART-KEXP is missing' },
    { name: 'a service with no name', text: output('SVC: '), want: 'NEEDRESTART-SVC is ""' },
    { name: 'a run without root', text: output('PID: bash=1'), want: 'not root' },
    { name: 'too much output', text: `${output()}${'\n'.repeat(2 ** 16)}${output('SVC: a')}`, want: 'too long' },
    { name: 'a failure halfway', text: output(), then: 'echo died >&2; exit 2', want: 'exited with 2: died' },
  ])('with $name', async ({ text, then, want }) => {
    prints(text, then);
    await expect(check()).rejects.toThrow(want);
  });

  it('if it is not installed', () => expect(check()).rejects.toThrow('needrestart was not found. Install it'));
});

describe('a service that stays stale', () => {
  const apply = async (actions) => (await check()).markApplied(actions);
  beforeEach(() => prints(output('SVC: a.service')));

  it('is restarted twice, and then needs a reboot', async () => {
    await apply(RESTART);
    expect(await due()).toEqual(['Unit a.service']);
    await apply(RESTART);
    expect(await due()).toEqual(['Other a.service still runs old code after 2 restarts']);
    expect(await due(start(), 'b2')).toEqual(['Unit a.service']);
  });

  it('has its count begin again once it was fresh', async () => {
    await apply(RESTART);
    prints(output());
    await check();
    prints(output('SVC: a.service'));
    await apply(RESTART);
    expect(await due()).toEqual(['Unit a.service']);
  });

  it("is not counted for other units' restarts", async () => {
    for (const unit of ['b', 'c']) await apply([{ type: 'Restart', unit }]);
    expect(await due()).toEqual(['Unit a.service']);
  });
});

it('asks for one reboot for each new microcode', async () => {
  prints(output('UCSTA: 2', 'UCCUR: 0x1', 'UCEXP: 0x2'));
  expect([await due(), await due()]).toEqual(Array(2).fill(['Other microcode 0x1 runs, and 0x2 is installed']));
  const host = start();
  expect(await due(host, 'b2')).toEqual([]);
  expect(host.describeBoot().notes).toEqual(['Microcode 0x1 runs, and 0x2 is installed, but a reboot did not load it']);
  prints(output('UCSTA: 2', 'UCCUR: 0x1', 'UCEXP: 0x3'));
  expect(await due(host, 'b2')).toHaveLength(1);
});
