import { FencingAnnotation } from '../../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../src/api/install.js';
import type { RebootPolicy } from '../../../src/api/reboot-policy.js';
import type { Remediation, RemediationSpec } from '../../../src/api/remediation.js';
import type { Draft } from '../../../src/kube/api.js';
import { formatDuration } from '../../../src/utils/duration.js';
import type { Random } from '../random.js';
import { LASTING_LABEL } from '../safety/marks-rule.js';
import { AGENT, AGENT_TIMEOUT_MS, VM_AGENT } from './world/devices.js';
import { randomGates } from './world/gate-keepers.js';
import { UNIT } from './world/host.js';
import type { Switch } from './world/machine.js';
import type { World } from './world/world.js';

export const SECRET = { namespace: DEFAULT_NAMESPACE, name: 'bmc' };
export const TEMPLATE = { namespace: DEFAULT_NAMESPACE, name: 'bmc' };
export const DUE_TAINT = 'example.com/due';

/** Each run uses only a few of a policy's features. */
export function randomPolicy(random: Random): NonNullable<RebootPolicy['spec']> {
  const windows = [
    random.pick([
      { start: '09:00', end: '10:01' },
      { start: '10:01', end: '10:02' },
    ]),
  ];
  return {
    maxUnavailable: random.pick([1, 1, 1, 2, '50%']),
    maxNotReady: random.maybe(0.3, random.pick([0, 1, '34%'])),
    countCordoned: random.chance(0.25),
    topologyKey: random.maybe(0.15, 'zone'),
    schedule: random.maybe(0.2, { windows, onClose: random.pick(['Abort', 'Finish'] as const) }),
    blockers: random.maybe(0.5, {
      podSelectors: random.maybe(0.6, ['app=batch']),
      prometheus: random.maybe(0.6, { url: 'http://prometheus.invalid' }),
    }),
    annotateNodes: random.chance(0.3),
    preferNoScheduleTaint: random.maybe(0.3, DUE_TAINT),
    preRebootNodeLabels: random.maybe(0.2, { [LASTING_LABEL]: 'soon' }),
    postRebootNodeLabels: random.maybe(0.2, { [LASTING_LABEL]: 'yes' }),
    excludeFromLoadBalancers: random.chance(0.2),
    gates: random.chance(0.15) ? randomGates(random) : undefined,
    drain: {
      delay: random.maybe(0.15, '5s'),
      timeout: '40s',
      onTimeout: random.maybe(0.15, 'Reboot'),
      waitForPods: random.maybe(0.15, { selectors: ['app=job'], timeout: '30s' }),
    },
    rebootDelay: random.maybe(0.2, '5s'),
    rebootTimeout: '80s',
    verify: random.maybe(0.2, { podSelectors: ['app=plugin'], stableFor: random.maybe(0.5, '5s'), timeout: '60s' }),
    escalation: random.maybe(0.5, { fenceTemplate: TEMPLATE }),
    lockTtl: random.maybe(0.15, '70s'),
    lockReleaseDelay: random.maybe(0.15, '10s'),
    maxFailures: random.pick([1, 2, 2]),
    rules: random.maybe(0.4, [
      {
        packages: ['containerd'],
        actions: [...(random.chance(0.5) ? [{ type: 'Drain' as const }] : []), { type: 'Restart', unit: UNIT }],
      },
    ]),
  };
}

/** Each node with the plug of its own machine. */
export const rightPlugs = ({ machines }: World): Record<string, string> =>
  Object.fromEntries([...machines.keys()].map((name) => [name, name]));

/** `plugs` gives each node's machine. Without them, the options name the first machine for every node. */
export function fenceSpec(
  { random, hasVirtualMachines }: World,
  username: string,
  plugs: Record<string, string> | undefined,
): RemediationSpec {
  const bothFeeds = Object.entries(plugs ?? {}).map(([node, one]) => [node, `${one}.feed-a,${one}.feed-b`] as const);
  const device = (
    ip: Switch | 'pdu',
    more: object = {},
  ): Pick<RemediationSpec, 'agent' | 'sharedparameters' | 'nodeparameters' | 'sharedSecretName'> => ({
    agent: hasVirtualMachines ? VM_AGENT : AGENT,
    sharedparameters: { '--ip': ip, '--username': username, ...(plugs ? {} : { '--plug': 'a' }), ...more },
    nodeparameters: plugs && { '--plug': ip === 'pdu' ? Object.fromEntries(bothFeeds) : plugs },
    sharedSecretName: SECRET.name,
  });
  const way = random.pick(['plain', 'plain', 'plain', 'plain', 'cycle', 'cycle', 'off']);
  const main = !hasVirtualMachines && way !== 'cycle' && random.chance(0.15) ? 'pdu' : 'bmc';
  const hasFallback = !hasVirtualMachines && main === 'bmc' && random.chance(0.35);
  return {
    ...device(main, { cycle: { '--method': 'cycle' }, off: { '--action': 'off' } }[way]),
    fallbacks: hasFallback ? [{ devices: [device('feed-a'), device('feed-b')] }] : undefined,
    remediationStrategy: random.pick(['ResourceDeletion', 'OutOfServiceTaint', 'Automatic'] as const),
    retrycount: random.between(1, 3),
    retryinterval: random.pick(['3s', '3s', '15s']),
    timeout: formatDuration(AGENT_TIMEOUT_MS),
  };
}

/** Named after its node or, as with several templates, annotated with it. */
export function remediationFor(
  world: World,
  node: string,
  plugs: Record<string, string> | undefined,
): Draft<Remediation> {
  const id = world.newId('fence');
  const naming = world.random.chance(0.3)
    ? { name: node }
    : { name: id, annotations: { [FencingAnnotation.nodeName]: node } };
  return { metadata: { namespace: DEFAULT_NAMESPACE, ...naming }, spec: fenceSpec(world, id, plugs) };
}
