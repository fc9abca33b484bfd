import { expect, it } from '@jest/globals';
import { projectPath } from '../src/lab/project.js';
import { billOfMaterials, bundledLibraries } from './third-party.js';

it('counts a library only if some of its code is in the bundle', () => {
  const inputs = {
    'src/cli/main.ts': { bytesInOutput: 9 },
    'node_modules/@peculiar/x509/a.js': { bytesInOutput: 9 },
    'node_modules/@peculiar/x509/b.js': { bytesInOutput: 9 },
    'node_modules/zod/index.js': { bytesInOutput: 0 },
  };
  const libraries = bundledLibraries(projectPath(), { outputs: { 'dist/a.js': { inputs } } });
  expect(libraries).toMatchObject([{ name: '@peculiar/x509', license: 'MIT' }]);
});

it('lists each version of a library once, by its package URL', () => {
  const product = { name: 'rekindle', version: '1.0.0', license: 'Apache-2.0' };
  const libraries = ['1.0.0', '1.0.0', '2.0.0'].map((version) => ({ name: '@a/b', version, license: 'MIT OR ISC' }));
  const { components, dependencies, serialNumber } = JSON.parse(billOfMaterials(product, libraries));

  const purls = ['pkg:npm/%40a/b@1.0.0', 'pkg:npm/%40a/b@2.0.0'];
  expect(components).toMatchObject(purls.map((purl) => ({ purl, licenses: [{ expression: 'MIT OR ISC' }] })));
  expect(dependencies).toEqual([{ ref: 'pkg:npm/rekindle@1.0.0', dependsOn: purls }]);
  expect(serialNumber).toMatch(/^urn:uuid:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
  expect(JSON.parse(billOfMaterials(product, [])).serialNumber).not.toBe(serialNumber);
});
