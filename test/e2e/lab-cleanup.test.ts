import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { projectPath } from '../../src/lab/project.js';
import { startLabOwner } from './support/processes.js';

it.each(['SIGKILL', 'SIGUSR2'] as const)('leaves nothing behind when its owner dies of %s', async (signal) => {
  const owner = startLabOwner(['--import', 'tsx', projectPath('test/e2e/support/lab-owner.ts')]);
  try {
    await owner.untilOutput('the lab is up');
    const { parts, untilGone } = owner.footprint();
    for (const part of ['/etcd ', '/kube-apiserver ', '/ipmi_sim ', 'sleep 987'])
      expect(parts.join('\n')).toContain(part);
    owner.signal(signal);
    await untilGone();
  } finally {
    owner.signal('SIGKILL');
  }
});

it('says why it cannot start, and leaves nothing behind', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'rekindle-test-'));
  const script = `
    const { Lab } = await import(${JSON.stringify(projectPath('src/lab/lab.ts'))});
    await Lab.start({ apiServerArgs: ['--no-such-flag'] }).catch((error) => console.log(error.message));`;
  const owner = startLabOwner(['--import', 'tsx', '--input-type=module', '-e', script], { TMPDIR: dir });
  try {
    expect(await owner.exited).toBe(0);
    expect(owner.output()).toMatch(/kube-apiserver ended while starting:.*unknown flag: --no-such-flag/s);
    expect(readdirSync(dir).filter((name) => name.startsWith('rekindle-lab'))).toEqual([]);
  } finally {
    rmSync(dir, { recursive: true });
  }
});
