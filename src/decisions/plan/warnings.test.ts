import { expect, it } from '@jest/globals';
import { rules as schema } from '../../api/rules.js';
import { ruleWarnings } from './warnings.js';

const rule = (type, ...packages) => ({ packages, actions: [{ type }] });
const warned = (...rules) => ruleWarnings(schema.parse(rules)).map(({ path, message }) => `${path}: ${message}`);

it.each(['linux-base', '*', 'linux-*', 'linux-image-*-aws', 'kernel*', 'kernel-default', '{runc,linux-lts}'])(
  'warns that %s swallows a kernel',
  (pattern) => {
    expect(warned(rule('Drain', 'runc', pattern))).toEqual([
      expect.stringMatching(/^spec.rules\[0\].packages\[1\]: covers \S+, which stands for a new kernel/),
    ]);
  },
);

it('does not warn of other packages, or where another rule reboots for the kernel', () => {
  expect(warned(rule('None', 'linux-libc-dev', 'linux-headers-*', 'kernel-tools', 'lib*'))).toEqual([]);
  expect(warned(rule('None', '*'), rule('Reboot', 'linux*', '*kernel*'))).toEqual([]);
  expect(warned(rule('None', '*'), rule('Reboot', 'linux-image-*'))).toEqual([expect.stringContaining('linux-base')]);
});

it('warns of a stale service that is not safe to restart under running pods', () => {
  const restart = (unit, ...first) => ({ units: [unit], actions: [...first, { type: 'Restart', unit }] });
  expect(warned(restart('cron'), restart('dbus'), restart('docker.service', { type: 'Drain' }))).toEqual([
    expect.stringContaining('spec.rules[1].actions[0]: restarting dbus can break'),
  ]);
});

it('warns of orders that contradict each other', () => {
  const restarts = (...units) => ({ files: ['/a'], actions: units.map((unit) => ({ type: 'Restart', unit })) });
  expect(warned(restarts('a', 'b'), restarts('a', 'c', 'b'))).toEqual([]);
  expect(warned(restarts('a', 'b'), restarts('b', 'a'))).toEqual([
    expect.stringContaining('disagree about the order of a.service, b.service.'),
  ]);
});

it('warns of a ** that acts like *', () => {
  const files = (...patterns) => ({ files: patterns, actions: [{ type: 'None' }] });
  expect(warned(files('**', '**/a', '/etc/**', '/etc/**/*.conf', '/etc/[**]'), rule('None', 'lib**'))).toEqual([]);
  const stray = ['/etc/**.conf', '/etc/a**', '/etc/***/a', '/etc/{a/**,b}'];
  expect(warned(files(...stray))).toEqual(
    stray.map((_, place) => expect.stringContaining(`spec.rules[0].files[${place}]: has a ** that acts like *`)),
  );
});
