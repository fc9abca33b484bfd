import type { Fault } from '../../api/fault.js';
import type { Rule } from '../../api/rules.js';
import { fullUnitName } from '../../api/unit-name.js';
import { shortList } from '../../utils/text.js';
import { covers } from './coverage.js';
import { globMatcher, hasStrayDoubleStar } from './glob.js';
import { inOrder } from './order.js';

/** A name of each form under which a distribution lists a new kernel. Ubuntu lists nothing but `linux-base` for some. */
const KERNELS = [
  ...['linux-base', 'linux-image-amd64', 'linux-image-6.8.0-45-generic', 'linux-modules-6.8.0-45-generic'],
  ...['linux-generic', 'linux', 'linux-lts', 'kernel', 'kernel-core', 'kernel-default', 'kernel-uek'],
  ...['proxmox-kernel-6.8', 'pve-kernel-5.15', 'raspberrypi-kernel'],
];
/** For patterns that name a version or a flavour, and so match none of those. */
const KERNEL_PATTERN =
  /^(linux-(image|modules|generic|virtual|aws|azure|gcp|oracle)|kernel-(core|default|modules|rt|uek|\d)|(proxmox|pve)-kernel-\d)/;

/** needrestart lists these like any other service, though it would not restart them itself. */
const UNSAFE_TO_RESTART =
  /^(dbus(-broker)?|systemd-logind|NetworkManager|networking|unattended-upgrades|docker)\.service$/;

function unsafeRestarts({ units, actions }: Rule, index: number): Fault[] {
  return (units ? actions : []).flatMap(({ type, unit = '' }, place) => {
    const message = `restarting ${unit} can break what runs on the node. Leave it out, so that the node is drained and rebooted`;
    const isUnsafe = type === 'Restart' && UNSAFE_TO_RESTART.test(fullUnitName(unit));
    return isUnsafe && !actions.some((action) => action.type === 'Drain')
      ? { path: `spec.rules[${index}].actions[${place}]`, message }
      : [];
  });
}

function strayDoubleStars({ files = [] }: Rule, index: number): Fault[] {
  const message = 'has a ** that acts like *, so it matches no subfolder. Put it between slashes, as in /etc/**/*.conf';
  return files.flatMap((pattern, place) =>
    hasStrayDoubleStar(pattern) ? { path: `spec.rules[${index}].files[${place}]`, message } : [],
  );
}

function reboots({ actions }: Rule): boolean {
  return actions.some(({ type }) => type === 'Reboot');
}

function swallowedKernel(pattern: string, rules: readonly Rule[]): string | undefined {
  const names = [...KERNELS.filter(globMatcher([pattern])), ...(KERNEL_PATTERN.test(pattern) ? [pattern] : [])];
  return names.find(
    (name) => !rules.some((rule) => reboots(rule) && covers(rule, { kind: 'Package', name, change: 'Modified' })),
  );
}

/** What is allowed, but hardly meant. The rules must be free of `ruleFaults`. */
export function ruleWarnings(rules: readonly Rule[] = []): Fault[] {
  const kernels = rules.flatMap((rule, index) =>
    (reboots(rule) ? [] : (rule.packages ?? [])).flatMap((pattern, place) => {
      const name = swallowedKernel(pattern, rules);
      const message = `covers ${name ?? ''}, which stands for a new kernel. The node would never boot that kernel. Leave the package out, or add a Reboot rule for it`;
      return name === undefined ? [] : { path: `spec.rules[${index}].packages[${place}]`, message };
    }),
  );
  const { stuck } = inOrder(rules);
  const message = `the rules disagree about the order of ${shortList(stuck)}. When those rules apply together, the node reboots`;
  return [
    ...kernels,
    ...rules.flatMap(strayDoubleStars),
    ...rules.flatMap(unsafeRestarts),
    ...(stuck.length > 0 ? [{ path: 'spec.rules', message }] : []),
  ];
}
