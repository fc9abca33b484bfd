import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';
import { actionlintProgram } from '../test/rigs/install/actionlint.js';

interface Workflow {
  readonly permissions?: Readonly<Record<string, string>>;
  readonly jobs: Readonly<Record<string, { readonly steps?: readonly { uses?: string; run?: string }[] }>>;
}

const FOLDER = '.github/workflows';
const read = (path: string): string => readFileSync(projectPath(path), 'utf8');
const workflowOf = (name: string): Workflow => parse(read(`${FOLDER}/${name}`)) as Workflow;
const { version } = JSON.parse(read('package.json')) as { version: string };

describe.each(readdirSync(projectPath(FOLDER)))('%s', (name) => {
  const { permissions, jobs } = workflowOf(name);

  it('passes actionlint', async () => {
    // It would call these two only on a machine that happens to have them.
    const args = ['-shellcheck=', '-pyflakes=', '-no-color', `${FOLDER}/${name}`];
    expect(await run(await actionlintProgram(), args, { cwd: projectPath() })).toMatchObject({ code: 0, stdout: '' });
  });

  it('pins each action to a commit', () => {
    const actions = Object.values(jobs).flatMap(({ steps = [] }) => steps.flatMap(({ uses }) => uses ?? []));
    expect(actions.filter((action) => !/@[0-9a-f]{40}$/.test(action))).toEqual([]);
  });

  it('lets a job write only if that job asks for it', () => {
    expect([{}, { contents: 'read' }]).toContainEqual(permissions);
  });
});

it.each([
  { tag: `v${version}`, code: 0 },
  { tag: version, code: 1 },
  { tag: `v${version}1`, code: 1 },
])('the check of the tag $tag exits with $code', async ({ tag, code }) => {
  const script = workflowOf('release.yaml').jobs.version?.steps?.at(-1)?.run ?? '';
  const env = { PATH: process.env.PATH, GITHUB_REF_NAME: tag };
  expect(await run('bash', ['-e', '-c', script], { cwd: projectPath(), env })).toMatchObject({ code });
});

it('has a section of the changelog for the version', () => {
  expect(read('CHANGELOG.md').split('\n')).toContain(`## ${version.replace(/-.*/, '')}`);
});
