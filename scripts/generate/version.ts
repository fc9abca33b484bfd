/** Each file that repeats the version of package.json, and what stands just before the version there. */
const PLACES = {
  'package-lock.json': /(?<="name": "rekindle",\s+"version": ")[^"]+/g,
  'charts/rekindle/Chart.yaml': /(?<=^(?:version|appVersion): )\S+/gm,
  'config/default/kustomization.yaml': /(?<=newTag: )[^\s,]+/g,
  'config/gates/ceph-noout/Dockerfile': /(?<=^ARG REKINDLE=rekindle:)\S+/gm,
};

/** Those files with `version` in them, by their paths. */
export function withVersion(version: string, read: (path: string) => string): [string, string][] {
  return Object.entries(PLACES).map(([path, place]) => {
    const text = read(path);
    if (!text.match(place)) throw new Error(`${path} no longer names the version. Update scripts/generate/version.ts.`);
    return [path, text.replace(place, version)];
  });
}
