import { expect, it } from '@jest/globals';
import { Command } from 'commander';
import fc from 'fast-check';
import { UserError } from '../../utils/errors.js';
import { agentCommand } from './command.js';
import { settingsOf } from './settings.js';

/** Parses flags, and starts no agent. */
function settings(args, env = { NODE_NAME: 'n' }) {
  const program = new Command().exitOverride();
  agentCommand(program);
  const [agent] = program.commands;
  agent.parseOptions(args);
  return settingsOf(agent.opts(), env);
}

it('reads flags as people write them', () => {
  const args = [
    ...['--node-id', 'Node-1.example', '--allow-unit', 'crio,kubelet.service', '--allow-unit', 'crio.service'],
    ...['--watch-path', '/etc/a/', '--watch-path', '/etc/a/b', '--watch-path', '/etc/ab', '--reboot-sentinel', ''],
    ...['--reboot-sentinel-command', 'sh -c "! check || true"', '--reboot-command', "find $HOME ! -exec x ';'"],
  ];
  expect(settings(args)).toMatchObject({
    nodeName: 'node-1.example',
    allowedUnits: ['crio.service', 'kubelet.service'],
    watchPaths: ['/etc/a', '/etc/ab'],
    sentinel: undefined,
    sentinelCommand: ['sh', '-c', '! check || true'],
    reboot: { command: ['find', '$HOME', '!', '-exec', 'x', ';'] },
  });
  expect(settings(['--reboot-method', 'signal'])).toMatchObject({ nodeName: 'n', reboot: { signal: 39 } });
});

it.each([
  { args: [], want: true },
  { args: ['--reboot-command', '/sbin/shutdown -r now'], want: true },
  { args: ['--reboot-method', 'signal'], want: true },
  { args: ['--reboot-command', 'systemctl kexec'], want: false },
  { args: ['--reboot-command', 'sh -c "grub-reboot 2 && reboot"'], want: false },
  { args: ['--reboot-method', 'signal', '--reboot-signal', '40'], want: false },
])('knows whether the boot loader chooses the kernel: $args', ({ args, want }) => {
  expect(settings(args).followsBootLoader).toBe(want);
});

it.each([
  { args: [], env: {}, want: '--node-id is missing' },
  { args: ['--node-id', 'a,spec.x=b'], want: 'is not the name of a Node' },
  { args: ['--period', '0s'], want: '--period must be at least' },
  { args: ['--reboot-command', ' '], want: '--reboot-command is empty' },
  { args: ['--reboot-command', 'a "b'], want: 'Close each quote' },
  { args: ['--reboot-command', 'sync && restart'], want: 'runs with no shell, so "&&"' },
  { args: ['--reboot-sentinel-command', '! needs-restarting -r'], want: 'runs with no shell, so "!"' },
  { args: ['--reboot-signal', '0'], want: 'from 1 to 64' },
  { args: ['--reboot-signal', 'SIGINT'], want: 'from 1 to 64' },
  { args: ['--allow-unit', '*'], want: 'not the name of one systemd unit' },
  { args: ['--allow-unit', Array.from({ length: 65 }, (_, i) => `u${i}`).join()], want: 'at most 64' },
  { args: ['--watch-path', '/'], want: 'too much to watch' },
  { args: ['--watch-path', '/var/lib'], want: 'would always be due' },
  { args: ['--watch-path', '/s', '--state-dir', '/host/s', '--host-root', '/host'], want: 'would always be due' },
])('refuses with "$want" (%#)', ({ args, env, want }) => {
  expect(() => settings(args, env)).toThrow(want);
});

it('gives words or a clear error for any command', () => {
  const holds = (text) => {
    try {
      return settings([`--reboot-command=${text}`]).reboot.command[0].length > 0;
    } catch (error) {
      return error instanceof UserError && error.message.startsWith('--reboot-command');
    }
  };
  const unit = fc.constantFrom(...'a "\'\\$|;\n\0é', 'b'.repeat(20_000));
  fc.assert(fc.property(fc.string({ unit }), holds), { seed: 1, numRuns: 300 });
});

it.each([
  { command: 'systemctl reboot', want: ['systemctl', 'reboot', '--ignore-inhibitors'] },
  { command: 'my-script reboot', want: ['my-script', 'reboot'] },
])('passes --ignore-inhibitors on to systemctl alone: $command', ({ command, want }) => {
  expect(settings(['--ignore-inhibitors', '--reboot-command', command]).reboot).toEqual({ command: want });
});

it('refuses to watch a unit for longer than the controller waits', () => {
  expect(() => settings(['--unit-stable-for', '61s'])).toThrow('--unit-stable-for must be at most 1m');
});
