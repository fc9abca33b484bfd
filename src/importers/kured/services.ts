import { DEFAULT_NAMESPACE } from '../../api/install.js';
import { parseDestination } from '../../api/receivers/destination.js';
import { parseServerUrl } from '../../decisions/alerts.js';
import { messageOf } from '../../utils/errors.js';
import { compact } from './fields.js';
import type { SecretKey } from './installation.js';
import type { Setting, Settings } from './settings.js';

// The URLs of these services may hold credentials. They go into neither the policy nor a message.

function howToCreate(name: string): string {
  return `kubectl -n ${DEFAULT_NAMESPACE} create secret generic ${name} --from-literal=url=URL`;
}

function isSet(setting: Setting | undefined): setting is Setting {
  return setting !== undefined && (setting.text !== '' || setting.unknown.length > 0);
}

function receiverOf(settings: Settings, flag: 'notify-url' | 'slack-hook-url', policyName: string): SecretKey {
  const { secret, text = '', unknown = [] } = settings.raw(flag) ?? {};
  if (secret) {
    settings.warn(
      flag,
      `the policy reads key ${secret.key} of Secret ${secret.name}. Copy that Secret to ${DEFAULT_NAMESPACE}`,
    );
    return secret;
  }
  const name = `${policyName}-notify`;
  settings.warn(flag, `the URL is a secret, so it is not in the policy. Store it with: ${howToCreate(name)}`);
  try {
    if (unknown.length === 0) parseDestination(Buffer.from(text));
  } catch (error) {
    settings.warn(flag, `rekindle cannot send to this URL: it ${messageOf(error)}`);
  }
  return { name, key: 'url' };
}

export function importNotifications(settings: Settings, policyName: string): object[] | undefined {
  const [flag, loser] = (['notify-url', 'slack-hook-url'] as const).filter((name) => isSet(settings.raw(name)));
  if (!flag) return undefined;
  if (loser) settings.warn(loser, 'has no effect beside a notify URL');
  const { name, key } = receiverOf(settings, flag, policyName);
  const messages = compact({
    drain: settings.text('message-template-drain'),
    reboot: settings.text('message-template-reboot'),
    back: settings.text('message-template-uncordon'),
  });
  return [{ secretName: name, key, ...(messages && { messages }) }];
}

function serverOf(settings: Settings, { isSensitive }: Setting, policyName: string): object {
  const text = isSensitive ? undefined : settings.text('prometheus-url');
  const url = parseServerUrl(text ?? '');
  if (text !== undefined && !url)
    settings.fail('prometheus-url', 'is not a URL such as http://prometheus.monitoring:9090');
  if (isSensitive || url?.username || url?.password || url?.search) {
    const secretName = `${policyName}-prometheus`;
    settings.warn(
      'prometheus-url',
      `the URL may hold a secret, so it is not in the policy. Nothing is rebooted until you store it with: ${howToCreate(secretName)}`,
    );
    return { secretName };
  }
  if (url && /^[\w-]+$/.test(url.hostname)) {
    settings.warn(
      'prometheus-url',
      `its host name is now looked up from ${DEFAULT_NAMESPACE}. Add the namespace of that Service to it`,
    );
  }
  return { url: text };
}

export function importPrometheus(settings: Settings, policyName: string): object | undefined {
  const setting = settings.raw('prometheus-url');
  if (!isSet(setting)) return undefined;
  const alertFilterRegexp = settings.text('alert-filter-regexp');
  const filterMatchOnly = settings.isOn('alert-filter-match-only');
  if (alertFilterRegexp === '' && !filterMatchOnly) {
    settings.warn(
      'alert-filter-regexp',
      'an empty one made kured ignore every alert. In the policy every alert blocks',
    );
  }
  if (/^["'].*["']$/s.test(alertFilterRegexp ?? '')) {
    settings.warn('alert-filter-regexp', 'its quotes are part of the expression, in kured and in the policy');
  }
  return {
    ...serverOf(settings, setting, policyName),
    ...compact({ alertFilterRegexp, filterMatchOnly, firingOnly: settings.isOn('alert-firing-only') }),
  };
}
