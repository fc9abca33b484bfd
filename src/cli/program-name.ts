import { basename } from 'node:path';

/** How the user calls us: kubectl runs the link `kubectl-rekindle` for `kubectl rekindle`. */
export function programName(): string {
  return basename(process.argv[1] ?? '') === 'kubectl-rekindle' ? 'kubectl rekindle' : 'rekindle';
}
