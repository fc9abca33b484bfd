import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { eventually } from '../../lab/wait.js';
import { systemClock } from '../../utils/clock.js';
import { createLogger } from '../../utils/logger.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { HostBusyError } from '../ports.js';
import { needsRestartingCheck, sentinelCommandCheck } from './check-command.js';
import { rebootByCommand, rebootBySignal } from './reboot.js';
import { directRunner, throughNsenter } from './run-command.js';
import { systemctlActions } from './units.js';

const folder = mkdtempSync(join(tmpdir(), 'rekindle-'));
afterAll(() => rmSync(folder, { recursive: true }));

const { signal } = new AbortController();
const direct = directRunner(systemClock);
const limit = { timeoutMs: 60_000 };
const exited = (code, stdout = '', stderr = '') => ({ kind: 'exited', code, stdout, stderr });
const cutShort = { kind: 'cut short', cause: 'did not end within 1s' };
const notFound = { kind: 'unstarted', cause: 'was not found' };

/** Gives the outcomes in turn, then the last one for ever. */
function scripted(...outcomes) {
  const calls = [];
  const run = async (command) => outcomes[Math.min(calls.push(command.join(' ')), outcomes.length) - 1];
  return { run, calls };
}

function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('running a command', () => {
  it('passes words as they are, with no shell', async () => {
    expect(await direct(['printf', '%s|', '$HOME', 'a b', ';'], limit)).toEqual(exited(0, '$HOME|a b|;|'));
  });

  it.each([
    { command: ['no-such-program'], want: notFound },
    { command: [folder], want: { kind: 'unstarted' } },
    { command: ['a\0b'], want: { kind: 'unstarted' } },
    { command: ['sh', '-c', 'kill -TERM $$'], want: { kind: 'cut short', cause: 'was ended by SIGTERM' } },
    { command: ['sh', '-c', 'echo no >&2; exit 3'], want: exited(3, '', 'no\n') },
  ])('$command', async ({ command, want }) => {
    expect(await direct(command, limit)).toMatchObject(want);
  });

  it('keeps only the start of a flood', async () => {
    const { code, stdout } = await direct(['head', '-c', '20000000', '/dev/zero'], limit);
    expect([code, stdout.length < 200_000]).toEqual([0, true]);
  });

  it('ends the children too at the time-out', async () => {
    const clock = new ManualClock();
    const file = join(folder, 'child');
    const outcome = directRunner(clock)(['sh', '-c', `sleep 100 & echo $! >${file}; wait`], { timeoutMs: 1000 });
    const pid = await eventually(() => /^(\d+)\n/.exec(readFileSync(file, 'utf8'))[1]);
    await clock.advance(1000);
    expect(await outcome).toEqual(cutShort);
    await eventually(() => expect(isAlive(pid)).toBe(false));
  });

  it('does not wait for a daemon that keeps its output open', async () => {
    const { code, stdout } = await direct(['sh', '-c', 'sleep 300 & echo $!'], limit);
    expect([code, isAlive(Number(stdout))]).toEqual([0, true]);
    process.kill(Number(stdout));
  });

  it('goes through nsenter, whose own failure is no answer', async () => {
    // The only program on this PATH.
    const run = throughNsenter(directRunner(systemClock, { PATH: folder }));
    expect(await run(['check'], limit)).toEqual({ kind: 'unstarted', cause: 'needs nsenter, which was not found' });
    writeFileSync(
      join(folder, 'nsenter'),
      '#!/bin/sh\necho "$*"; [ "$3" = denied ] && echo "nsenter: cannot open" >&2; exit 1',
    );
    chmodSync(join(folder, 'nsenter'), 0o700);
    expect(await run(['check', '-x'], limit)).toEqual(exited(1, '-m/proc/1/ns/mnt -- check -x\n'));
    await expect(sentinelCommandCheck(['denied'], run, 0)(signal)).rejects.toThrow('could not be started on the host');
  });
});

describe('the sentinel command', () => {
  const check = (script) => sentinelCommandCheck(['sh', '-c', script], direct, 60_000)(signal);

  it('is due on 0 and not due on 1', async () => {
    expect([await check('exit 0'), await check('exit 1')]).toEqual([
      'the sentinel command asks for a reboot',
      undefined,
    ]);
  });

  it.each(['exit 2', 'no-such-program', '! no-such-program', 'kill -KILL $$'])('is broken with %s', async (script) => {
    await expect(check(script)).rejects.toThrow(/^the sentinel command (exited|was ended)/);
  });

  it('is broken when it times out', async () => {
    await expect(sentinelCommandCheck(['sleep', '100'], direct, 20)(signal)).rejects.toThrow(
      'did not end within 0.02s',
    );
  });
});

describe.each([
  { name: 'as recognised', make: (run) => needsRestartingCheck(run, 0) },
  { name: 'as the sentinel command', make: (run) => sentinelCommandCheck(['/usr/bin/needs-restarting', '-r'], run, 0) },
])('needs-restarting $name', ({ make }) => {
  const check = (outcome) => make(scripted(outcome).run)(signal);

  it.each([
    { outcome: exited(0, 'Reboot should not be necessary.'), want: undefined },
    {
      outcome: exited(1, 'Updated:\n  * kernel\n  * glibc\n'),
      want: 'needs-restarting asks for a reboot: glibc, kernel',
    },
    { outcome: exited(1, 'Updated:\n  kernel -> 3.10.0\n'), want: 'needs-restarting asks for a reboot: kernel' },
    { outcome: exited(1, 'Reboot is required to...'), want: 'needs-restarting asks for a reboot' },
  ])('gives $want', async ({ outcome, want }) => {
    expect(await check(outcome)).toBe(want);
  });

  it.each([exited(1, '', 'Error: rpmdb open failed'), exited(127), notFound, cutShort])(
    'is broken with %j',
    async (outcome) => {
      await expect(check(outcome)).rejects.toThrow(/^needs-restarting /);
    },
  );

  it('never reads exit 1 as not due, whatever it prints', async () => {
    const output = fc.oneof(fc.string({ unit: 'binary' }), fc.constant(' '.repeat(65_000)));
    const holds = async (text) =>
      /^needs-restarting (asks|exited)/.test(await check(exited(1, text)).catch(({ message }) => message));
    await fc.assert(fc.asyncProperty(output, holds), { seed: 1 });
  });
});

it('asks dnf where needs-restarting is no program', async () => {
  const { run, calls } = scripted(notFound, exited(0));
  expect(await needsRestartingCheck(run, 0)(signal)).toBeUndefined();
  expect(calls).toEqual(['needs-restarting -r', 'dnf needs-restarting -r']);
});

describe('a reboot', () => {
  const log = createLogger('silent');
  const denied = exited(1, '', 'Access denied');
  it.each([
    { name: 'accepted', outcomes: [exited(0)], want: undefined },
    { name: 'missing', outcomes: [notFound], want: 'the reboot command was not found' },
    {
      name: 'refused',
      outcomes: [denied, exited(0, 'running\n')],
      want: 'the reboot command exited with 1: Access denied',
    },
    {
      name: 'refused with no systemd',
      outcomes: [denied, notFound],
      want: 'the reboot command exited with 1: Access denied',
    },
    { name: 'broken by the shutdown', outcomes: [denied, exited(1, 'stopping\n')], want: undefined },
    { name: 'broken while the agent is stopped', outcomes: [denied], stop: true, want: undefined },
    { name: 'in a shell that saw it killed', outcomes: [exited(143), exited(0, 'running')], want: undefined },
    { name: 'killed or timed out', outcomes: [cutShort], want: undefined },
  ])('whose command is $name', async ({ outcomes, stop, want }) => {
    const clock = new ManualClock();
    const agent = new AbortController();
    const cause = rebootByCommand({ command: ['fake'] }, { run: scripted(...outcomes).run, clock, log })(agent.signal);
    await clock.advance(1000);
    if (stop) agent.abort();
    await clock.advance(60_000);
    expect(await cause).toBe(want);
  });

  it('keeps systemd from turning it into a soft reboot, which has no new boot ID', async () => {
    const file = join(folder, 'soft');
    const command = ['sh', '-c', `echo "$SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT" >${file}`];
    await rebootByCommand({ command, ...limit }, { run: direct, clock: systemClock, log })(signal);
    expect(readFileSync(file, 'utf8')).toBe('1\n');
  });

  it.each([
    { ignoreInhibitors: false, want: 'busy' },
    { ignoreInhibitors: true, want: expect.stringContaining('block inhibitor') },
  ])('that logind refuses is put off, unless inhibitors are ignored: $ignoreInhibitors', async ({ want, ...how }) => {
    const clock = new ManualClock();
    const refused = exited(1, '', 'Call to Reboot failed: Operation denied due to active block inhibitor');
    const { run } = scripted(refused, exited(0, 'running'));
    const cause = rebootByCommand({ command: ['fake'], ...how }, { run, clock, log })(signal);
    const ended = cause.catch((error) => error instanceof HostBusyError && 'busy');
    await clock.advance(60_000);
    expect(await ended).toEqual(want);
  });

  it("leaves its command running at the agent's stop", async () => {
    const [go, done] = [join(folder, 'go'), join(folder, 'done')];
    const agent = new AbortController();
    const command = ['sh', '-c', `until [ -e ${go} ]; do sleep 0.05; done; touch ${done}`];
    const cause = rebootByCommand({ command, ...limit }, { run: direct, clock: systemClock, log })(agent.signal);
    agent.abort();
    expect(await cause).toBeUndefined();
    writeFileSync(go, '');
    await eventually(() => expect(existsSync(done)).toBe(true));
  });

  it('by signal names what the agent lacks', async () => {
    const sent = [];
    expect(await rebootBySignal(39, (...args) => sent.push(args))(signal)).toBeUndefined();
    expect(sent).toEqual([[1, 39]]);
    const refuse = () => {
      throw new Error('kill EPERM');
    };
    expect(await rebootBySignal(39, refuse)(signal)).toMatch(/EPERM.*KILL capability/);
  });
});

describe('an action on a unit', () => {
  const [restart, query] = ['systemctl restart x', 'systemctl is-active x'];
  const starting = exited(3, 'activating\n');
  it.each([
    { type: 'Restart', outcomes: [exited(0)], calls: [restart, query] },
    { type: 'Reload', outcomes: [exited(0)], calls: ['systemctl reload x', query] },
    { type: 'DaemonReload', outcomes: [exited(0)], calls: ['systemctl daemon-reload'] },
    { type: 'Restart', outcomes: [exited(0), starting, exited(0)], calls: [restart, query, query] },
    {
      type: 'Restart',
      outcomes: [exited(0), starting],
      calls: [restart, query, query, query],
      error: 'x was not active within 3s',
    },
    {
      type: 'Restart',
      outcomes: [exited(0), exited(3, 'failed')],
      calls: [restart, query],
      error: 'x is not active: systemctl is-active exited with 3: failed',
    },
    {
      type: 'Restart',
      outcomes: [exited(5, '', 'No unit')],
      calls: [restart],
      error: 'systemctl restart x exited with 5: No unit',
    },
    { type: 'Restart', outcomes: [cutShort], calls: [restart], error: 'systemctl restart x did not end within 1s' },
  ])('$type: $calls $error', async ({ type, outcomes, calls, error }) => {
    const clock = new ManualClock();
    const systemctl = scripted(...outcomes);
    const ended = systemctlActions(systemctl.run, clock)({ type, unit: 'x', timeout: '3s' }, signal).catch(
      ({ message }) => message,
    );
    await clock.advance(60_000);
    expect([await ended, systemctl.calls]).toEqual([error, calls]);
  });
});
