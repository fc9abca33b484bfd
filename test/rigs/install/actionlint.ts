import { downloadActionlint } from '../../../src/lab/install/downloads.js';
import type { InstallOptions } from '../../../src/lab/install/progress.js';
import { type PinnedProgram, pinnedProgram } from './pinned-program.js';

export const ACTIONLINT: PinnedProgram = {
  name: 'actionlint',
  version: '1.7.12',
  condaPackage: 'actionlint',
  variable: 'REKINDLE_LAB_ACTIONLINT',
  download: downloadActionlint,
};

export function actionlintProgram(options: InstallOptions = {}): Promise<string> {
  return pinnedProgram(ACTIONLINT, options);
}
