import { codeOf, messageOf } from '../../utils/errors.js';
import { type HostView, locate, readSmallFile } from './host-files.js';

/** How an operating system says that it needs a reboot. */
interface Signs {
  readonly sentinels: readonly string[];
  readonly needsRestarting: boolean;
}

// Watched on every system, so that touching it always asks for a reboot.
export const USUAL_SENTINEL = '/run/reboot-required';

const FAMILIES: readonly (readonly [RegExp, Signs])[] = [
  [/^(debian|ubuntu|raspbian|flatcar)$/, { sentinels: [USUAL_SENTINEL], needsRestarting: false }],
  [/^(rhel|fedora|centos|rocky|almalinux|ol|amzn)$/, { sentinels: [USUAL_SENTINEL], needsRestarting: true }],
  [
    /^(suse|sles|sle-micro|sl-micro|opensuse.*)$/,
    { sentinels: [USUAL_SENTINEL, '/run/reboot-needed'], needsRestarting: false },
  ],
];

const ADVICE = 'Pass --reboot-sentinel or --reboot-sentinel-command.';

export function signsOf(osRelease: string): Signs {
  const lines = osRelease.split('\n').map((line) => line.trim());
  const words = (key: string): string[] => {
    const value = lines.findLast((line) => line.startsWith(`${key}=`))?.slice(key.length + 1);
    return value?.toLowerCase().match(/[\w.-]+/g) ?? [];
  };
  const names = [...words('ID'), ...words('ID_LIKE')];
  for (const name of names) {
    const family = FAMILIES.find(([pattern]) => pattern.test(name));
    if (family) return family[1];
  }
  throw new Error(`the agent does not know how "${names[0] ?? 'this system'}" asks for a reboot. ${ADVICE}`);
}

export function recogniseSystem(view: HostView): Signs {
  for (const path of ['/etc/os-release', '/usr/lib/os-release']) {
    let text: string | undefined;
    try {
      text = readSmallFile(locate(view, path), 64 * 1024)?.toString();
    } catch (cause) {
      if (codeOf(cause) !== 'ENOENT') throw new Error(`cannot read the host's ${path}: ${messageOf(cause)}`, { cause });
    }
    if (text !== undefined) return signsOf(text);
  }
  throw new Error(`the host has no /etc/os-release. ${ADVICE}`);
}
