import { expect, it } from '@jest/globals';
import { build } from 'esbuild';

it('loads only small libraries, since it runs on every node', async () => {
  const entryPoints = ['src/cli/main.ts', 'src/cli/agent/run.ts', 'src/kube/kubeconfig.ts'];
  const options = { bundle: true, write: false, outdir: 'unused', format: 'esm', platform: 'node' };
  const { metafile } = await build({
    ...options,
    entryPoints,
    packages: 'external',
    metafile: true,
    logLevel: 'silent',
  });
  const loaded = new Set(entryPoints);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(path);
  }
  expect([...loaded].filter((path) => !/^(src\/|node:)/.test(path)).sort()).toEqual([
    '@exodus/bytes/encoding-lite.js',
    'commander',
    'pino',
    'shlex',
  ]);
});
