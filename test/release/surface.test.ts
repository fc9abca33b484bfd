import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { projectPath } from '../../src/lab/project.js';
import { useLab } from '../e2e/support/lab.js';
import { releases } from './fixture.js';
import { declaredSurface } from './surface/declared.js';
import { startServing } from './surface/served.js';

const SERVED = /^(route|metric|json) /;

describe.each(releases())('what %s offered', (release) => {
  const lab = useLab({ workloads: false });
  const promised = readFileSync(projectPath('test/release', release, 'surface.txt'), 'utf8')
    .trim()
    .split('\n');
  const gone = (lines: string[], present: string[]) => lines.filter((line) => !present.includes(line));

  it('is still there in commands, flags, fields, chart values and alerts, with the same defaults', async () => {
    const declared = promised.filter((line) => !SERVED.test(line));
    expect(gone(declared, await declaredSurface(projectPath()))).toEqual([]);
  });

  it('is still there in routes, metrics and JSON output', async () => {
    const served = promised.filter((line) => SERVED.test(line));
    const read = await startServing(lab, release);
    await lab.eventually(async () => expect(gone(served, await read())).toEqual([]));
  });
});
