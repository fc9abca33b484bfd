/** Every flag of kured, and what kind of value it takes. */
const KINDS = {
  'alert-filter-match-only': 'switch',
  'alert-filter-regexp': 'value',
  'alert-firing-only': 'switch',
  'annotate-nodes': 'switch',
  'blocking-pod-selector': 'list',
  concurrency: 'value',
  'drain-delay': 'value',
  'drain-grace-period': 'value',
  'drain-pod-selector': 'value',
  'drain-timeout': 'value',
  'ds-name': 'value',
  'ds-namespace': 'value',
  'end-time': 'value',
  'force-reboot': 'switch',
  'lock-annotation': 'value',
  'lock-release-delay': 'value',
  'lock-ttl': 'value',
  'log-format': 'value',
  'message-template-drain': 'value',
  'message-template-reboot': 'value',
  'message-template-uncordon': 'value',
  'metrics-host': 'value',
  'metrics-port': 'value',
  'node-id': 'value',
  'notify-url': 'value',
  period: 'value',
  'post-reboot-node-labels': 'list',
  'pre-reboot-node-labels': 'list',
  'prefer-no-schedule-taint': 'value',
  'prometheus-url': 'value',
  'reboot-command': 'value',
  'reboot-days': 'list',
  'reboot-delay': 'value',
  'reboot-method': 'value',
  'reboot-sentinel': 'value',
  'reboot-sentinel-command': 'value',
  'reboot-signal': 'value',
  'skip-wait-for-delete-timeout': 'value',
  'slack-channel': 'value',
  'slack-hook-url': 'value',
  'slack-username': 'value',
  'start-time': 'value',
  'time-zone': 'value',
} as const;

export type KuredFlag = keyof typeof KINDS;

export const KURED_FLAGS = Object.keys(KINDS) as readonly KuredFlag[];

export function kindOfFlag(flag: KuredFlag): (typeof KINDS)[KuredFlag] {
  return KINDS[flag];
}

export function flagNamed(name: string): KuredFlag | undefined {
  // Its name until October 2020.
  if (name === 'annotation-ttl') return 'lock-ttl';
  return Object.hasOwn(KINDS, name) ? (name as KuredFlag) : undefined;
}
