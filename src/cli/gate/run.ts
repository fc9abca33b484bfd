import { type Node, nodes } from '../../api/builtin.js';
import { groupOf, type Verb } from '../../api/permission.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { GATE_PREFIX, MARKS_ANNOTATION } from '../../api/reboot-vocabulary.js';
import { labelKeyProblem, parseSelector } from '../../decisions/selector.js';
import type { KubeApi } from '../../kube/api.js';
import { Cache } from '../../kube/cache.js';
import { KubeClient } from '../../kube/client.js';
import { loadConnection } from '../../kube/connection.js';
import { systemClock as clock } from '../../utils/clock.js';
import { UserError } from '../../utils/errors.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { createLogger } from '../../utils/logger.js';
import { quoted } from '../../utils/text.js';
import { stopSignal } from '../stop-signal.js';
import { requireProgram, runUserCommand } from '../user-command.js';
import type { GateFlags } from './command.js';
import { Keeper, type KeeperPorts } from './keeper.js';

interface AccessReview extends KubeObject {
  readonly spec: object;
  readonly status?: { readonly allowed?: boolean };
}

const accessReviews: Resource<AccessReview> = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SelfSubjectAccessReview',
  plural: 'selfsubjectaccessreviews',
  namespaced: false,
};

const RIGHTS: readonly (readonly [Verb, Resource])[] = [
  ...(['get', 'list', 'watch', 'patch'] as const).map((verb) => [verb, nodes] as const),
  ['get', nodeReboots],
];

/** A missing right would otherwise show only when a node already waits. */
async function checkRights(api: KubeApi): Promise<void> {
  const reviews = RIGHTS.map(async ([verb, resource]) => {
    const resourceAttributes = { verb, group: groupOf(resource), resource: resource.plural };
    const { status } = await api.create(accessReviews, { metadata: {}, spec: { resourceAttributes } });
    return status?.allowed ? [] : [`${verb} ${resource.plural}`];
  });
  const missing = (await Promise.all(reviews)).flat();
  if (missing.length > 0)
    throw new UserError(`this account may not ${missing.join(', ')}. Grant that, or choose another --context.`);
}

function checkArguments(name: string, { selector }: GateFlags): void {
  const nameProblem = labelKeyProblem(GATE_PREFIX + name);
  if (nameProblem !== undefined)
    throw new UserError(
      `${quoted(name)} cannot be the name of a gate. Use the name that stands in the policy's gates.`,
    );
  if (selector?.trim() === '') throw new UserError('the selector of -l is empty. Leave -l out for every node.');
  const { problem } = parseSelector(selector ?? '');
  if (problem !== undefined) throw new UserError(`the selector of -l is not valid: ${problem}`);
}

function trimmer(key: string): (node: Node) => Node {
  return ({ metadata: { name, uid, resourceVersion, creationTimestamp, annotations = {} } }) => {
    const kept = Object.entries(annotations).filter(([each]) => each === key || each === MARKS_ANNOTATION);
    return { metadata: { name, uid, resourceVersion, creationTimestamp, annotations: Object.fromEntries(kept) } };
  };
}

export async function runGate(gate: string, command: readonly string[], flags: GateFlags): Promise<void> {
  checkArguments(gate, flags);
  requireProgram(command[0] ?? '');
  const connection = await loadConnection({ ...flags, caller: 'command' });
  const api = new KubeClient(connection, { userAgent: 'rekindle-gate' });
  await checkRights(api);
  const log = createLogger(flags.logLevel).child({ gate });
  const signal = stopSignal();
  const query = { labelSelector: flags.selector, metadataOnly: true };
  const cache = new Cache({ resource: nodes, query, trim: trimmer(GATE_PREFIX + gate) }, { api, clock, log });
  const run: KeeperPorts['run'] = (call) => runUserCommand(clock, { ...call, command, timeoutMs: flags.timeout });
  const keeper = new Keeper(gate, flags.parallel, { api, clock, log, signal, run });
  cache.onChange((name, node) => keeper.notice(name, node));
  log.info({ server: connection.server.origin }, 'waiting for nodes');
  await Promise.all([cache.run(signal), keeper.run()]);
  log.info({}, 'stopped');
  api.close();
}
