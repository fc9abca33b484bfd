import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** The libraries that have code in the bundle, by esbuild's `metafile`. It reads others too, and then drops them. */
export function bundledLibraries(root, metafile) {
  const files = Object.values(metafile.outputs).flatMap(({ inputs }) =>
    Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0),
  );
  const folders = new Set(files.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders].sort().map((relative) => {
    const folder = join(root, relative);
    const { name, version, license } = readJson(folder, 'package.json');
    return { folder, name, version, license };
  });
}

/** The licences of the libraries, which must travel with the bundle. */
export function thirdPartyNotices(libraries) {
  const notices = libraries.map(({ folder, name, version, license }) => {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8').trim())];
  });
  return `${notices.map((parts) => parts.join('\n\n')).join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}

function component(type, { name, version, license }) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;
  return { type, 'bom-ref': purl, name, version, purl, licenses: license ? [{ expression: license }] : [] };
}

/** A UUID of version 8 that follows from the text, so that the same sources give the same file. */
function uuidOf(text) {
  const hex = createHash('sha256').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

/** A CycloneDX document. `product` is our package.json. */
export function billOfMaterials(product, libraries) {
  // npm may have put one version of a library into several folders.
  const byPurl = new Map(libraries.map((each) => component('library', each)).map((each) => [each.purl, each]));
  const main = component('application', product);
  const contents = {
    metadata: { component: main },
    components: [...byPurl.values()],
    dependencies: [{ ref: main.purl, dependsOn: [...byPurl.keys()] }],
  };
  const serialNumber = `urn:uuid:${uuidOf(JSON.stringify(contents))}`;
  return `${JSON.stringify({ bomFormat: 'CycloneDX', specVersion: '1.6', serialNumber, version: 1, ...contents }, null, 2)}\n`;
}
