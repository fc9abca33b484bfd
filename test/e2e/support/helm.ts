import { parseAllDocuments } from 'yaml';
import { labEnvironment } from '../../../src/lab/daemon.js';
import { helmProgram } from '../../rigs/install/helm.js';
import { outputOf } from '../../../src/lab/programs.js';
import { projectPath } from '../../../src/lab/project.js';

export const CHART = projectPath('charts/rekindle');

interface HelmOptions {
  readonly kubeconfig?: string;
  readonly values?: object;
  readonly version?: string;
}

/** Its standard output. Throws with its error output if it fails. */
export async function helm(args: readonly string[], { kubeconfig = '/dev/null', values, version }: HelmOptions = {}) {
  const words = [...args, `--kubeconfig=${kubeconfig}`, ...(values ? ['--values=-'] : [])];
  return outputOf(await helmProgram({}, version), words, { input: JSON.stringify(values), env: labEnvironment() });
}

export function objectsOf(manifest: string) {
  return parseAllDocuments(manifest).flatMap((document) => document.toJS() ?? []);
}
