import semver from 'semver';
import { parseDocument, stringify } from 'yaml';
import { referenceOf, type Release } from './names.js';

const VALUES = 'charts/rekindle/values.yaml';
const CHART = 'charts/rekindle/Chart.yaml';
const KUSTOMIZATION = 'config/default/kustomization.yaml';
const AGENT = 'config/default/agent.yaml';

type Change = readonly [path: readonly string[], value: unknown];

/** The files that make the chart and `config/default` name the release's images, by their paths. */
export function stampedFiles(release: Release, read: (path: string) => string): Map<string, string> {
  const { controller, agent, version } = release;
  const edited = (file: string, ...changes: readonly Change[]): [string, string] => {
    const document = parseDocument(read(file));
    for (const [path, value] of changes) document.setIn(path, value);
    return [file, document.toString({ lineWidth: 0 })];
  };
  const images = Object.entries({ rekindle: controller, 'rekindle-agent': agent });
  const released = {
    repository: controller.repository,
    controller: referenceOf(controller),
    agent: referenceOf(agent),
  };
  return new Map([
    edited(VALUES, [['image', 'repository'], controller.repository]),
    ['charts/rekindle/files/released-images.yaml', stringify(released, { lineWidth: 0 })],
    edited(
      CHART,
      [
        ['annotations', 'artifacthub.io/images'],
        stringify(images.map(([name, image]) => ({ name, image: referenceOf({ ...image, digest: undefined }) }))),
      ],
      [['annotations', 'artifacthub.io/prerelease'], String(semver.prerelease(version) !== null)],
    ),
    [AGENT, read(AGENT).replace(/(?<= image: )rekindle$/m, 'rekindle-agent')],
    edited(KUSTOMIZATION, [
      ['images'],
      images.map(([name, { repository, tag, digest }]) => ({ name, newName: repository, newTag: tag, digest })),
    ]),
  ]);
}
