import { posix } from 'node:path';
import { split } from 'shlex';
import { formatDuration, HOUR } from '../../utils/duration.js';
import { quoted } from '../../utils/text.js';
import { compact, type Fields, listAt, textAt } from './fields.js';
import { type Installation, isAtLeast } from './installation.js';
import type { Settings } from './settings.js';

const KURED_SENTINEL = '/var/run/reboot-required';

function readCommand(settings: Settings, flag: 'reboot-command' | 'reboot-sentinel-command'): string | undefined {
  const command = settings.text(flag);
  try {
    split(command ?? '');
  } catch {
    settings.fail(flag, 'has a quote that is never closed');
  }
  return command;
}

/** The host's path of a file in kured's container, through the innermost mount that holds it. */
function throughMounts(path: string, { container, pod }: Installation): string | undefined {
  const candidates = listAt(container, 'volumeMounts').flatMap((mount) => {
    const inside = posix.relative(posix.resolve('/', textAt(mount, 'mountPath') ?? ''), path);
    const volume = listAt(pod, 'volumes').find((other) => textAt(other, 'name') === textAt(mount, 'name'));
    const folder = textAt(volume, 'hostPath.path');
    if (!folder || /^\.\.(\/|$)/.test(inside)) return [];
    return { inside, onHost: posix.join(folder, textAt(mount, 'subPath') ?? '', inside) };
  });
  return candidates.sort((a, b) => a.inside.length - b.inside.length)[0]?.onHost;
}

function sentinelFile(settings: Settings, installation: Installation): string {
  const path = settings.text('reboot-sentinel') || KURED_SENTINEL;
  if (!path.startsWith('/')) settings.fail('reboot-sentinel', `${quoted(path)} is not an absolute path`);
  const origin = settings.raw('reboot-sentinel')?.origin ?? 'configuration.';
  const looksInContainer = isAtLeast(installation.version, '1.15.0');
  if (looksInContainer === false) return path;
  if (installation.mountsSentinel && origin.startsWith('configuration.')) return path;
  if (installation.mountsSentinel && path.startsWith('/sentinel/')) return path.replace('/sentinel', '/var/run');
  const onHost = throughMounts(posix.resolve('/', path), installation);
  if (!onHost) {
    settings.warn(
      'reboot-sentinel',
      `${quoted(path)} is not mounted from the host, so kured from 1.15 never saw it. The agent looks for it on the host`,
    );
  }
  return onHost ?? path;
}

function sentinelOf(settings: Settings, installation: Installation): Fields {
  const command = readCommand(settings, 'reboot-sentinel-command');
  // Always named, because left to itself the agent would also heed signs that kured does not know.
  if (!command) return { rebootSentinel: sentinelFile(settings, installation) };
  if (settings.raw('reboot-sentinel'))
    settings.warn('reboot-sentinel', 'is left out, because the sentinel command takes its place');
  if (/^(\S*\/)?((dnf|yum) )?needs-restarting( -\S+)*$/.test(command.replace(/^\S*sh -c ["'](.*)["']$/s, '$1'))) {
    settings.warn(
      'reboot-sentinel-command',
      'is the wrong way round: needs-restarting exits with 0 when no reboot is needed. ' +
        'It is left out, and the agent asks needs-restarting itself',
    );
    return {};
  }
  if (/! \S{0,200} ?needs-restarting/.test(command)) {
    settings.warn(
      'reboot-sentinel-command',
      '"!" also turns a missing needs-restarting into a reboot. Remove this setting, and the agent asks needs-restarting safely',
    );
  }
  return { rebootSentinelCommand: command };
}

function periodOf(settings: Settings, openMs: number): string | undefined {
  const period = settings.milliseconds('period');
  if (period === 0) settings.warn('period', "0 made kured try once and never again. The agent's default applies");
  if (!period) return undefined;
  if (period > Math.min(HOUR, openMs)) {
    settings.warn(
      'period',
      `kured tried only every ${formatDuration(period)}, and could miss a window. Now it is only how often the agent ` +
        'checks: a due node starts when the window opens. For a gap between nodes, set spec.lockReleaseDelay',
    );
  }
  return formatDuration(period);
}

/** The settings that are the agent's, by their names in rekindle's chart. */
export function importAgent(settings: Settings, installation: Installation, openMs: number): Fields {
  const asMethod = (text: string): string | undefined => ['command', 'signal'].find((method) => method === text);
  const rebootSignal = settings.integer('reboot-signal');
  if (rebootSignal !== undefined && (rebootSignal < 1 || rebootSignal > 64))
    settings.fail('reboot-signal', 'must be 1 to 64');
  return {
    ...compact({ period: periodOf(settings, openMs) }),
    ...sentinelOf(settings, installation),
    ...compact({
      rebootMethod: settings.parsed('reboot-method', asMethod, 'command or signal'),
      rebootCommand: readCommand(settings, 'reboot-command'),
      rebootSignal,
    }),
  };
}
