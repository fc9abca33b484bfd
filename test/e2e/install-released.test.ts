import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { releaseOf } from '../../scripts/release/names.js';
import { stampedFiles } from '../../scripts/release/stamp.js';
import { projectPath } from '../../src/lab/project.js';
import { helm, objectsOf } from './support/helm.js';

const read = (path: string) => readFileSync(projectPath(path), 'utf8');
const { version } = JSON.parse(read('package.json'));
const [FULL_DIGEST, SLIM_DIGEST, OTHER_DIGEST] = ['a', 'b', 'c'].map((digit) => `sha256:${digit.repeat(64)}`);
const REPOSITORY = 'example.com/team/rekindle';
const FULL = `${REPOSITORY}:${version}@${FULL_DIGEST}`;
const SLIM = `${REPOSITORY}-agent:${version}@${SLIM_DIGEST}`;

const dir = mkdtempSync(join(tmpdir(), 'rekindle-released-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

beforeAll(() => {
  for (const folder of ['charts', 'config']) cpSync(projectPath(folder), join(dir, folder), { recursive: true });
  const { controller, agent, ...rest } = releaseOf('example.com/team', version);
  const pushed = { controller: { ...controller, digest: FULL_DIGEST }, agent: { ...agent, digest: SLIM_DIGEST } };
  for (const [path, text] of stampedFiles({ ...rest, ...pushed }, read)) writeFileSync(join(dir, path), text);
});

// prettier-ignore
it.each([
  { name: 'nothing', values: {}, controller: FULL, agent: SLIM },
  { name: 'a pull policy', values: { image: { pullPolicy: 'Always' } }, controller: FULL, agent: SLIM },
  { name: 'a pool', values: { agent: { pools: { a: { image: { pullPolicy: 'Always' } } } } }, controller: FULL, agent: SLIM },
  { name: 'a repository', values: { image: { repository: 'mine' } }, controller: `mine:${version}`, agent: `mine:${version}` },
  { name: 'a tag', values: { image: { tag: 'x' } }, controller: `${REPOSITORY}:x`, agent: `${REPOSITORY}:x` },
  { name: 'a digest', values: { image: { digest: OTHER_DIGEST } }, controller: `${REPOSITORY}@${OTHER_DIGEST}`, agent: `${REPOSITORY}@${OTHER_DIGEST}` },
  { name: "the agent's repository", values: { agent: { image: { repository: 'mine' } } }, controller: FULL, agent: `mine:${version}` },
  { name: 'the full image for the agent', values: { agent: { image: { repository: REPOSITORY } } }, controller: FULL, agent: FULL },
])('a released chart has the right images when the user sets $name', async ({ values, controller, agent }) => {
  const objects = objectsOf(await helm(['template', join(dir, 'charts/rekindle')], { values }));
  const images = objects.flatMap(({ kind, spec }) => (spec?.template ? [[kind, spec.template.spec.containers[0].image]] : []));
  expect(Object.fromEntries(images)).toEqual({ Deployment: controller, Job: controller, DaemonSet: agent });
});

it("keeps the chart's other values and their comments, and names its images for Artifact Hub", () => {
  const values = 'charts/rekindle/values.yaml';
  const stamped = readFileSync(join(dir, values), 'utf8');
  const original = parse(read(values));
  expect(parse(stamped)).toEqual({ ...original, image: { ...original.image, repository: REPOSITORY } });
  expect(stamped.match(/#.*/g)).toEqual(read(values).match(/#.*/g));
  const { annotations } = parse(readFileSync(join(dir, 'charts/rekindle/Chart.yaml'), 'utf8'));
  expect(parse(annotations['artifacthub.io/images'])).toEqual([
    { name: 'rekindle', image: `${REPOSITORY}:${version}` },
    { name: 'rekindle-agent', image: `${REPOSITORY}-agent:${version}` },
  ]);
});
