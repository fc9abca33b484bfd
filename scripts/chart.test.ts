import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { kinds } from '../src/api/kinds.js';
import { projectPath } from '../src/lab/project.js';
import { CHART, helm } from '../test/e2e/support/helm.js';
import { manifestFaults } from './docs/manifests.js';
import { parsePage } from './docs/pages.js';
import { crdName } from './generate/crd.js';

const read = (path: string): string => readFileSync(projectPath(path), 'utf8');

describe("Artifact Hub's annotations", () => {
  const { annotations } = parse(read('charts/rekindle/Chart.yaml')) as { annotations: Record<string, string> };
  const listOf = (name: string) => parse(annotations[`artifacthub.io/${name}`] ?? '') as object[];

  it('name every CRD', () => {
    const crds = kinds.map((definition) => {
      const { kind, apiVersion } = definition.resource;
      return { kind, version: apiVersion.split('/')[1], name: crdName(definition) };
    });
    expect(listOf('crds')).toMatchObject(crds);
  });

  it('have valid examples', async () => {
    const blocks = listOf('crdsExamples').map((example) => `~~~yaml\n${stringify(example)}~~~\n`);
    expect(blocks).not.toEqual([]);
    expect(await manifestFaults(await parsePage('Chart.yaml', blocks.join('\n')))).toEqual([]);
  });

  it("name the package's licence", () => {
    expect(JSON.parse(read('package.json'))).toMatchObject({ license: annotations['artifacthub.io/license'] });
  });
});

// `helm upgrade --reuse-values` takes the defaults from the old chart too.
it('renders the same without the groups of values that 0.1.0 lacks', async () => {
  const args = ['template', CHART, '--set=crds.install=false,networkPolicy.enabled=true'];
  expect(await helm([...args, '--set=fleetLock=null,openshift=null,agent.watchdog=null'])).toBe(await helm(args));
});
