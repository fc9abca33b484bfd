import { downloadHelm } from '../../../src/lab/install/downloads.js';
import type { InstallOptions } from '../../../src/lab/install/progress.js';
import { pinnedProgram } from './pinned-program.js';

export const HELM_VERSION = '4.2.0';
/** The last one that, with no cluster, assumes a Kubernetes before 1.30. */
export const OLD_HELM_VERSION = '3.14.4';

export function helmProgram(options: InstallOptions = {}, version = HELM_VERSION): Promise<string> {
  const variable = version === HELM_VERSION ? 'REKINDLE_LAB_HELM' : 'REKINDLE_LAB_OLD_HELM';
  return pinnedProgram(
    { name: 'helm', version, condaPackage: 'kubernetes-helm', variable, download: downloadHelm },
    options,
  );
}
