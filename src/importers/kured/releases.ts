import { messageOf } from '../../utils/errors.js';
import { parseManifests } from '../../utils/manifests.js';
import { fieldsOf, isRecord } from '../../utils/merge-patch.js';
import { kuredValuesIn, nestedValues, type Release } from './chart.js';
import { at, type Fields, isBlank, layered, listAt, textAt } from './fields.js';
import type { ImportContext, SecretKey } from './installation.js';
import { substituted, typed } from './variables.js';

const MAX_PATH_DEPTH = 20;

function parseValues(text: string, origin: string, { findings, variables }: ImportContext): Fields {
  try {
    const layers = parseManifests(text, origin).map(({ value }) => substituted(value, variables));
    if (!layers.every(isRecord)) findings.fail(origin, 'must hold a map of values');
    return layers.map(fieldsOf).reduce(layered, {});
  } catch (error) {
    findings.errors.add(messageOf(error));
    return {};
  }
}

/** Applies one `--set path=value`, whose path may end in an index. */
function withSetting(values: Fields, path: string, value: unknown, context: ImportContext): Fields {
  const [, dotted = '', index] = /^(.*?)(?:\[(\d{1,3})\])?$/s.exec(path) ?? [];
  const keys = dotted.split(/(?<!\\)\./).map((key) => key.replaceAll('\\.', '.'));
  if (dotted.includes('[') || keys.length > MAX_PATH_DEPTH) {
    context.findings.fail(path, 'cannot be read. Move it into the values, or import from the cluster');
    return values;
  }
  const list = [...listAt(values, dotted)];
  if (index !== undefined) list[Number(index)] = value;
  const leaf: unknown = index === undefined ? value : Array.from(list, (item) => item ?? '');
  return layered(values, fieldsOf(keys.reduceRight((inner, key) => ({ [key]: inner }), leaf)));
}

function settingValue(text: string): unknown {
  return /^\{[^{].*\}$/s.test(text) ? text.slice(1, -1).split(',') : typed(text);
}

/** Values files on the command line stand in for the sources that the object only names. */
function outsideValues(absent: readonly string[], origin: string, context: ImportContext): Fields {
  for (const what of absent.slice(context.looseValues.length)) context.missing(origin, what);
  return context.looseValues.reduce(layered, {});
}

/** A wrapper's version says nothing about the version of kured's chart inside it. */
function unwrapped(release: Release): Release {
  const values = kuredValuesIn(release.values) ?? release.values;
  return { ...release, values, chartVersion: values === release.values ? release.chartVersion : undefined };
}

function namesKured(object: unknown, ...paths: readonly string[]): boolean {
  return /kured/i.test(paths.map((path) => textAt(object, path)).find(Boolean) ?? '');
}

export function isKuredHelmRelease(object: unknown): boolean {
  const chart = ['spec.chart.spec.chart', 'spec.chart.name', 'spec.chart.path', 'spec.chartRef.name', 'metadata.name'];
  return namesKured(object, ...chart) || nestedValues(fieldsOf(at(object, 'spec.values'))) !== undefined;
}

interface ValuesSource extends SecretKey {
  readonly kind: string;
  readonly targetPath?: string;
}

function valuesSourceOf(entry: unknown): ValuesSource {
  // Flux 1 wrote `secretKeyRef: {name, key}` where Flux 2 has `kind`, `name` and `valuesKey`.
  const old = at(entry, 'secretKeyRef') ?? at(entry, 'configMapKeyRef');
  return {
    kind: textAt(entry, 'kind') ?? (at(entry, 'secretKeyRef') ? 'Secret' : 'ConfigMap'),
    name: textAt(old ?? entry, 'name') ?? '',
    key: textAt(entry, 'valuesKey') ?? textAt(old, 'key') ?? 'values.yaml',
    targetPath: textAt(entry, 'targetPath'),
  };
}

export function fromHelmRelease(object: unknown, context: ImportContext): Release {
  const sources = listAt(object, 'spec.valuesFrom').map(valuesSourceOf);
  const textIn = ({ kind, name, key }: ValuesSource): string | undefined => context.dataOf(kind, name)?.get(key);
  const whole = sources.filter(({ targetPath }) => !targetPath);
  const absent = whole.filter((source) => textIn(source) === undefined).map(({ kind, name }) => `${kind} ${name}`);
  let values = [
    outsideValues(absent, 'spec.valuesFrom', context),
    ...whole.map((source) => parseValues(textIn(source) ?? '', `${source.kind} ${source.name}`, context)),
    fieldsOf(at(object, 'spec.values')),
  ].reduce(layered);
  const secretVariables = new Map<string, SecretKey>();
  for (const source of sources) {
    const { kind, name, key, targetPath } = source;
    if (!targetPath) continue;
    if (kind === 'Secret') secretVariables.set(targetPath, { name, key });
    const text = kind === 'Secret' ? `$(${targetPath})` : (textIn(source) ?? context.variables.get(targetPath));
    values = withSetting(values, targetPath, settingValue(text ?? `\${${targetPath}}`), context);
  }
  if (!isBlank(at(object, 'spec.postRenderers'))) {
    context.findings.warn('spec.postRenderers', 'are not applied. If they change kured, import from the cluster');
  }
  const [name, target] = [textAt(object, 'metadata.name'), textAt(object, 'spec.targetNamespace')];
  return unwrapped({
    values,
    name: textAt(object, 'spec.releaseName') ?? (target && name ? `${target}-${name}` : name),
    namespace: target ?? textAt(object, 'metadata.namespace'),
    chartVersion: textAt(object, 'spec.chart.spec.version') ?? textAt(object, 'spec.chart.version'),
    secretVariables,
  });
}

export function kuredSourceOf(application: unknown): unknown {
  const sources = [at(application, 'spec.source'), ...listAt(application, 'spec.sources')];
  return (
    sources.find((source) => namesKured(source, 'chart')) ??
    sources.find(
      (source) => namesKured(source, 'path') || nestedValues(fieldsOf(at(source, 'helm.valuesObject'))) !== undefined,
    )
  );
}

function withParameters(base: Fields, source: unknown, context: ImportContext): Fields {
  let values = base;
  for (const parameter of listAt(source, 'helm.parameters')) {
    const text = textAt(parameter, 'value') ?? '';
    values = withSetting(
      values,
      textAt(parameter, 'name') ?? '',
      at(parameter, 'forceString') ? text : settingValue(text),
      context,
    );
  }
  for (const parameter of listAt(source, 'helm.fileParameters')) {
    const name = textAt(parameter, 'name') ?? '';
    values = withSetting(values, name, context.variables.get(name) ?? `\${${name}}`, context);
  }
  return values;
}

export function fromApplication(object: unknown, context: ImportContext): Release {
  const source = kuredSourceOf(object);
  const isPublished = at(source, 'chart') !== undefined;
  const files = listAt(source, 'helm.valueFiles').map(
    (file) => `the values file ${typeof file === 'string' ? file : ''}`,
  );
  // A chart in a repository of the user's brings values of its own.
  if (!isPublished && files.length === 0) files.push(`the values in ${textAt(source, 'path') ?? 'the repository'}`);
  const [inline, asText] = [at(source, 'helm.valuesObject'), textAt(source, 'helm.values')];
  if (inline && asText) context.findings.warn('helm.values', 'is overridden, as a whole, by helm.valuesObject');
  const base = layered(
    outsideValues(files, 'spec.source', context),
    inline ? fieldsOf(inline) : parseValues(asText ?? '', 'helm.values', context),
  );
  return unwrapped({
    values: withParameters(base, source, context),
    name: textAt(source, 'helm.releaseName') ?? textAt(object, 'metadata.name'),
    namespace: textAt(object, 'spec.destination.namespace'),
    chartVersion: isPublished ? textAt(source, 'targetRevision') : undefined,
  });
}
