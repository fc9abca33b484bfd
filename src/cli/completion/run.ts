import type { Command } from 'commander';
import { nodes } from '../../api/builtin.js';
import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import { rebootPolicies } from '../../api/reboot-resources.js';
import { KubeClient } from '../../kube/client.js';
import { loadConnection } from '../../kube/connection.js';
import { list } from '../../kube/list.js';
import { SECOND } from '../../utils/duration.js';
import type { Resource } from '../../utils/kube-object.js';
import { expectation, type Expectation } from './expectation.js';

const KINDS = new Map<string | undefined, Resource>([
  ['node', nodes],
  ['policy', rebootPolicies],
  ['template', remediationTemplates],
]);

async function namesInCluster({ argument, values }: Expectation): Promise<string[]> {
  const resource = KINDS.get(argument);
  if (!resource) return [];
  const { REKINDLE_KUBECONFIG, REKINDLE_CONTEXT } = process.env;
  const kubeconfig = values.get('kubeconfig') ?? REKINDLE_KUBECONFIG;
  const context = values.get('context') ?? REKINDLE_CONTEXT;
  const api = new KubeClient(await loadConnection({ kubeconfig, context, caller: 'completion' }));
  try {
    const objects = await list(api, resource, { namespace: values.get('namespace') }, { timeoutMs: 3 * SECOND });
    // A shell puts these on its command line as they are.
    return objects.map(({ metadata }) => metadata.name).filter((name) => /^[\w.-]+$/.test(name));
  } finally {
    api.close();
  }
}

/** The last word is the one being typed. A cluster that does not answer only means fewer offers. */
export async function complete(program: Command, words: readonly string[]): Promise<void> {
  const current = words.at(-1) ?? '';
  const expected = expectation(program, words.slice(0, -1), current);
  const offers = [...expected.words, ...(await namesInCluster(expected).catch(() => []))];
  process.stdout.write(offers.flatMap((word) => (word.startsWith(current) ? `${word}\n` : [])).join(''));
}
