import { helmProgram } from '../test/rigs/install/helm.js';
import {
  DEFAULT_KUBERNETES_VERSION,
  kubernetesPrograms,
  OLD_KUBERNETES_VERSION,
} from '../src/lab/install/kubernetes.js';
import { prometheusPrograms } from '../test/rigs/install/prometheus.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from '../src/lab/install/system-packages.js';
import { messageOf } from '../src/utils/errors.js';

// Everything that the tests need, so that no test spends its time limit on a download.
try {
  await ensureSystemPrograms(FENCING_PROGRAMS);
  await prometheusPrograms();
  for (const version of [DEFAULT_KUBERNETES_VERSION, OLD_KUBERNETES_VERSION]) await kubernetesPrograms(version);
  await helmProgram();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exit(1);
}
