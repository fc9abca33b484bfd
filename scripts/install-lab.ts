import { actionlintProgram } from '../test/rigs/install/actionlint.js';
import { HELM_VERSION, helmProgram, OLD_HELM_VERSION } from '../test/rigs/install/helm.js';
import {
  DEFAULT_KUBERNETES_VERSION,
  kubernetesPrograms,
  OLD_KUBERNETES_VERSION,
} from '../src/lab/install/kubernetes.js';
import { prometheusPrograms } from '../test/rigs/install/prometheus.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from '../src/lab/install/system-packages.js';
import { messageOf } from '../src/utils/errors.js';

/** The tests read the metadata of every agent. `fence_apc` stands for them all, since no other package of ours brings it. */
const EVERY_FENCE_AGENT = {
  program: 'fence_apc',
  apt: ['fence-agents'],
  dnf: ['fence-agents-all'],
  zypper: ['fence-agents'],
};

// Everything that the tests need, so that no test spends its time limit on a download.
try {
  await ensureSystemPrograms([...FENCING_PROGRAMS, EVERY_FENCE_AGENT]);
  await prometheusPrograms();
  for (const version of [DEFAULT_KUBERNETES_VERSION, OLD_KUBERNETES_VERSION]) await kubernetesPrograms(version);
  for (const version of [HELM_VERSION, OLD_HELM_VERSION]) await helmProgram({}, version);
  await actionlintProgram();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exit(1);
}
