import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { billOfMaterials, bundledLibraries, thirdPartyNotices } from './third-party.js';

const root = join(import.meta.dirname, '..');
const product = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
// The images are built without the demo, because they cannot run a lab.
const hasDemo = !process.argv.includes('--without-demo');

rmSync(join(root, 'dist'), { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { rekindle: 'src/cli/main.ts', 'watchdog-thread': 'src/cli/agent/watchdog-thread.ts' },
  outdir: 'dist',
  bundle: true,
  // A release links to the checkout's node_modules, whose real path must not get into the bundle.
  preserveSymlinks: true,
  // Each command loads only its own chunks, which keeps the agent on every node small.
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  define: { BUILD_VERSION: JSON.stringify(product.version), BUILD_HAS_DEMO: String(hasDemo) },
  // The bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});
const ofLab = Object.keys(metafile.inputs).find((path) => path.startsWith('src/lab/'));
if (!hasDemo && ofLab) throw new Error(`${ofLab} is in the bundle. Only "rekindle demo" may import the lab.`);
chmodSync(join(root, 'dist/rekindle.js'), 0o755);
const libraries = bundledLibraries(root, metafile);
writeFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(libraries));
writeFileSync(join(root, 'dist/sbom.cdx.json'), billOfMaterials(product, libraries));
