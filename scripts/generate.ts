import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { kinds } from '../src/api/kinds.js';
import { chartValuesSchema } from './generate/chart-values.js';
import { withCommandReference } from './generate/command-reference.js';
import { crdName, customResourceDefinition } from './generate/crd.js';
import { fieldReference } from './generate/field-reference.js';
import { installManifests, kustomization } from './generate/install.js';
import { rbacManifests } from './generate/rbac.js';
import { withVersion } from './generate/version.js';

const root = join(import.meta.dirname, '..');
const read = (path: string): string => readFileSync(join(root, path), 'utf8');
const { version } = JSON.parse(read('package.json')) as { version: string };
const BASES = ['config/crd', 'config/rbac', 'config/admission'];
/** These hold generated files only. */
const FOLDERS = [...BASES, 'charts/rekindle/generated'];

function manifest(objects: readonly object[]): string {
  // Kubernetes reads YAML 1.1, where an unquoted `on` or `22:00` is not text.
  const documents = objects.map((object) =>
    stringify(object, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 120 }),
  );
  return `# Made by \`npm run generate\` from src/api. Do not edit.\n${documents.join('---\n')}`;
}

const files = new Map<string, string>([
  ...kinds.map((kind) => [`config/crd/${crdName(kind)}.yaml`, manifest([customResourceDefinition(kind)])] as const),
  ...Object.entries(rbacManifests()).map(([name, objects]) => [`config/rbac/${name}`, manifest(objects)] as const),
  ...Object.entries(installManifests()).map(([path, objects]) => [path, manifest(objects)] as const),
  ['charts/rekindle/values.schema.json', chartValuesSchema()],
  ['docs/commands.md', withCommandReference(read('docs/commands.md'))],
  ['docs/fields.md', fieldReference(kinds)],
  ...withVersion(version, read),
]);
for (const base of BASES) files.set(`${base}/Kustomization`, manifest([kustomization(base, [...files.keys()])]));

const present = FOLDERS.filter((folder) => existsSync(join(root, folder))).flatMap((folder) =>
  readdirSync(join(root, folder)).map((name) => `${folder}/${name}`),
);
const stale = [...new Set([...files.keys(), ...present])].filter(
  (path) => !existsSync(join(root, path)) || read(path) !== files.get(path),
);

if (process.argv.includes('--check')) {
  for (const path of stale) console.error(`${path} is stale. Run: npm run generate`);
  process.exit(stale.length > 0 ? 1 : 0);
}
for (const path of stale) {
  const content = files.get(path);
  mkdirSync(dirname(join(root, path)), { recursive: true });
  if (content === undefined) rmSync(join(root, path));
  else writeFileSync(join(root, path), content);
}
