// This runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

export function readJson(path) {
  return existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), 'utf8')) : undefined;
}

/** Runs npm with our terminal, and tells whether it succeeded. */
export function npm(title, args) {
  console.error(`${title} ...`);
  const { status, signal, error } = spawnSync('npm', args, { cwd: root, stdio: 'inherit' });
  if (signal) process.kill(process.pid, signal);
  if (status !== 0) console.error(`error: "npm ${args.join(' ')}" failed${error ? `: ${error.message}` : ''}`);
  return status === 0;
}

function dependenciesAreCurrent() {
  const installed = readJson('node_modules/.package-lock.json')?.packages ?? {};
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) => path === '' || installed[path]?.version === version || optional,
  );
}

export function installAndBuild() {
  const ci = ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  return (
    (dependenciesAreCurrent() || npm('Installing the npm packages', ci)) && npm('Building', ['run', '-s', 'build'])
  );
}
