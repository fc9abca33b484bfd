import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';

const dir = mkdtempSync(join(tmpdir(), 'rekindle-circles-'));
afterAll(() => rmSync(dir, { recursive: true }));

it('fails on a circle of values, types and re-exports, and on nothing else', async () => {
  const files = {
    a: "import { b } from './b.js';",
    b: "import type { C } from './c.js';",
    c: "export * from './a.js';",
    command: "import './a.js'; import './b.js'; await import('./action.js');",
    action: "import type { Flags } from './command.js';",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, `${name}.ts`), text);
  const script = projectPath('scripts/import-circles.ts');
  const { code, stderr } = await run(projectPath('node_modules/.bin/tsx'), [script, '.'], { cwd: dir });
  expect([code, stderr.match(/\w+\.ts/g)]).toEqual([1, ['a.ts', 'b.ts', 'c.ts', 'a.ts']]);
});
