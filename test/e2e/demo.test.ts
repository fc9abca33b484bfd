import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import { labEnvironment } from '../../src/lab/daemon.js';
import { outputOf } from '../../src/lab/programs.js';
import { EXECUTABLE } from '../../src/lab/project.js';
import { eventually } from '../../src/lab/wait.js';
import { startLabOwner } from './support/processes.js';

const LIMIT_MS = 480_000;

let demo: ReturnType<typeof startLabOwner>;
afterEach(() => void demo.signal('SIGKILL'));

it(
  'plays every scene, and with --keep offers lines that work until Ctrl-C',
  async () => {
    demo = startLabOwner([EXECUTABLE, 'demo', '--keep']);
    await demo.untilOutput('controller-1.log', LIMIT_MS);
    const output = demo.output();
    expect(output).toMatch(/Three nodes were drained and rebooted, one at a time, in [\d.]+ s/);
    expect(output).toMatch(/switched off.*pods of db are gone.*tainted out-of-service.*Each\s+started\s+once/s);
    expect(output).toMatch(/All of that really happened.*A service was restarted.*with one power cycle/s);
    expect(output).toMatch(/drained for a disk swap in [\d.]+ s,\s+and\s+the\s+reboot\s+of\s+node-\d\s+waited/);
    expect(output).not.toContain('\x1b');

    const [kubeconfig, path, ...offered] = output.split('another terminal:\n\n')[1].trim().split('\n');
    const shell = (line: string) =>
      outputOf('sh', ['-ec', [kubeconfig, path, line].join('\n')], { env: labEnvironment() });
    const tryOut = (words: string) => shell(offered.find((line) => line.includes(words)) ?? 'false');
    expect(await tryOut('get nodes')).toMatch(/node-3 +Ready.*node-3 +Idle/s);
    expect(await tryOut('fence check')).toContain('3 nodes: 3 can be fenced');
    await expect(shell('rekindle fence confirm -l rack=r2 --yes')).rejects.toThrow('node-2, node-3 are Ready');

    // The runbook's rack without power.
    await shell('provoke power-cut r2');
    await eventually(() =>
      expect(
        demo
          .output()
          .slice(output.length)
          .match(/not Ready/g),
      ).toHaveLength(2),
    );
    await expect(shell('rekindle fence confirm -l rack=r2')).rejects.toThrow('add --yes');
    expect(await shell('kubectl get far -A -o name')).toBe('');
    const { results } = JSON.parse(await shell('rekindle fence confirm -l rack=r2 --yes -o json'));
    await eventually(async () => expect(await shell('kubectl get pod db-0 -o wide')).toMatch(/Running.*node-1/));
    await shell(['provoke repair r2', ...results.map(({ next }) => next)].join('\n'));
    await eventually(async () => expect(await shell('kubectl get nodes -o jsonpath={..taints}')).toBe(''));

    const { untilGone } = demo.footprint();
    demo.signal('SIGINT');
    expect(await demo.exited).toBe(0);
    await untilGone();
  },
  LIMIT_MS + 120_000,
);

it('stops on Ctrl-C while it starts, with no success and no stack trace', async () => {
  demo = startLabOwner([EXECUTABLE, 'demo']);
  await demo.untilOutput('Starting rekindle');
  const { untilGone } = demo.footprint();
  demo.signal('SIGINT');
  expect(await demo.exited).toBe(130);
  expect(demo.output()).toMatch(/\.\.\.\nInterrupted\. .*\n$/);
  await untilGone();
});

it('fails in one line when a part of it does not start', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'rekindle-test-'));
  try {
    writeFileSync(join(dir, 'ipmi_sim'), '#!/bin/sh\necho out of order\nexit 1', { mode: 0o755 });
    demo = startLabOwner([EXECUTABLE, 'demo'], { PATH: [dir, process.env.PATH].join(delimiter) });
    expect(await demo.exited).toBe(1);
    expect(demo.output()).toMatch(/\nerror: bmc-node-\d ended while starting: out of order\n$/);
  } finally {
    rmSync(dir, { recursive: true });
  }
});
