import { configMaps, deployments } from '../../api/builtin.js';
import { type Surge, SURGE_RIGHT_ADVICE, SURGES_NAME } from '../../api/surge.js';
import { readSurges, scale } from '../../controllers/reboot/surge-store.js';
import { isSurged } from '../../decisions/reboot/surge.js';
import { hasStatus } from '../../kube/api-error.js';
import type { KubeApi } from '../../kube/api.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import type { Outcome } from '../cluster/outcomes.js';

async function restore(api: KubeApi, surge: Surge): Promise<Outcome> {
  const name = `Deployment ${keyOf(surge)}`;
  try {
    const deployment = await api.get(deployments, surge);
    if (!deployment || !isSurged(deployment, surge))
      return { name, result: 'Unchanged', message: 'has no extra pod from drain.surge' };
    await scale(api, deployment, surge.replicas);
    return { name, result: 'Done', message: `scaled back to ${surge.replicas}` };
  } catch (error) {
    const advice = hasStatus(error, 403) ? SURGE_RIGHT_ADVICE : 'Try again';
    return {
      name,
      result: 'Failed',
      message: `cannot scale it back to ${surge.replicas}: ${messageOf(error)}. ${advice}`,
    };
  }
}

/** Takes back the extra pods of `drain.surge`. The record goes only when all of them have. */
export async function endSurges(api: KubeApi, namespace: string): Promise<Outcome[]> {
  const { surges, unreadable } = await readSurges({ api, namespace });
  const name = `ConfigMap ${namespace}/${SURGES_NAME}`;
  const outcomes = unreadable.map((uid): Outcome => {
    const advice = 'Check the replicas of the Deployment with that UID, and remove the entry';
    return { name, result: 'Failed', message: `entry ${uid} cannot be read. ${advice}` };
  });
  for (const surge of surges) outcomes.push(await restore(api, surge));
  if (outcomes.some(({ result }) => result === 'Failed')) return outcomes;
  const deleted = await api.delete(configMaps, { namespace, name: SURGES_NAME });
  return deleted ? [...outcomes, { name, result: 'Done', message: 'deleted' }] : outcomes;
}
