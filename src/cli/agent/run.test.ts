import { expect, it, jest } from '@jest/globals';
import { Command } from 'commander';
import { build } from 'esbuild';
import { Processes } from '../../agent/host/processes.js';
import { agentCommand } from './command.js';
import { runAgent } from './run.js';

it("does not start with nsenter if PID 1 is not the host's", async () => {
  const program = new Command();
  agentCommand(program);
  const [agent] = program.commands;
  agent.parseOptions(['--node-id=n', '--host-exec=nsenter', '--reboot-command=false', '--kubeconfig=/dev/null/none']);
  jest.spyOn(Processes.prototype, 'nameOf').mockReturnValueOnce('pause');
  await expect(runAgent(agent.opts())).rejects.toThrow('Set hostPID: true');
});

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
