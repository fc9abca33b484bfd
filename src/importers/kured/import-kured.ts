import { checkAlone } from '../../decisions/validation/object-check.js';
import { UserError } from '../../utils/errors.js';
import { keyOf, refOf } from '../../utils/kube-object.js';
import { fieldsOf } from '../../utils/merge-patch.js';
import { shortList } from '../../utils/text.js';
import { checkApplicationSet, withApplication } from './application-set.js';
import { fromChart, kuredValuesIn, type Release } from './chart.js';
import { fromDaemonSet, kuredContainerOf } from './daemon-set.js';
import { at, type Fields, layered, textAt, textOf } from './fields.js';
import { Findings } from '../findings.js';
import type { ImportContext, Installation } from './installation.js';
import { fromApplication, fromHelmRelease, isKuredHelmRelease, kuredSourceOf } from './releases.js';
import { metricsIn } from './scraping.js';
import { translate, type Translation } from './translate.js';
import { substituted } from './variables.js';

export interface ImportOptions {
  /** The values of `${NAME}` in the documents. */
  readonly var?: ReadonlyMap<string, string>;
  /** Of the policy. */
  readonly name?: string;
  /** `NAMESPACE/NAME`, to choose among several, or to say where kured runs. */
  readonly daemonset?: string;
  readonly chartVersion?: string;
  /** A source of settings that is not among the documents is a warning, not an error. */
  readonly skipMissing?: boolean;
  /** The objects come from a cluster. */
  readonly isLive?: boolean;
}

interface ImportResult {
  /** Unset if there are errors. */
  readonly translation?: Translation;
  readonly warnings: readonly string[];
  readonly errors: readonly string[];
}

function describesKured(object: unknown): boolean {
  switch (textAt(object, 'kind')) {
    case 'DaemonSet':
      return kuredContainerOf(object) !== undefined;
    case 'HelmRelease':
      return isKuredHelmRelease(object);
    case 'Application':
      return kuredSourceOf(object) !== undefined;
    case 'ApplicationSet':
      return kuredSourceOf(at(object, 'application')) !== undefined;
    default:
      return false;
  }
}

function nameOf(object: unknown): string {
  return keyOf({ namespace: textAt(object, 'metadata.namespace'), name: textAt(object, 'metadata.name') ?? '' });
}

/** Undefined if the input has no such object, and may be plain values. */
function chooseKured(objects: readonly unknown[], wanted: string | undefined): unknown {
  const candidates = objects.filter(describesKured);
  if (candidates.length <= 1) return candidates[0];
  const [chosen, ...others] = candidates.filter((object) => nameOf(object) === wanted);
  if (chosen && others.length === 0) return chosen;
  const names = shortList(candidates.map(nameOf), 10);
  throw new UserError(
    `kured is described ${candidates.length} times: ${names}. Choose one with --daemonset NAMESPACE/NAME.`,
  );
}

function dataIn(object: unknown): Map<string, string> {
  const entries = (field: string): [string, string][] =>
    Object.entries(fieldsOf(at(object, field))).map(([key, value]) => [key, textOf(value) ?? '']);
  if (textAt(object, 'kind') !== 'Secret') return new Map(entries('data'));
  const decoded = entries('data').map(([key, value]) => [key, Buffer.from(value, 'base64').toString()] as const);
  return new Map([...decoded, ...entries('stringData')]);
}

function looseValuesIn(objects: readonly unknown[], findings: Findings): Fields[] {
  return objects.flatMap((object, i) => {
    if (at(object, 'kind') !== undefined) return [];
    if (kuredValuesIn(fieldsOf(object))) return [fieldsOf(object)];
    findings.warn(`document ${i + 1}`, "has no key of kured's chart, and is left out");
    return [];
  });
}

function contextFor(objects: readonly unknown[], kured: unknown, options: ImportOptions): ImportContext {
  const findings = new Findings();
  const namespace = textAt(kured, 'metadata.namespace');
  const isBeside = (object: unknown): boolean =>
    !namespace || (textAt(object, 'metadata.namespace') ?? namespace) === namespace;
  return {
    findings,
    variables: options.var ?? new Map(),
    chartVersion: options.chartVersion,
    isLive: options.isLive ?? false,
    looseValues: looseValuesIn(objects, findings),
    dataOf(kind, name) {
      const found = objects.find(
        (object) => at(object, 'kind') === kind && at(object, 'metadata.name') === name && isBeside(object),
      );
      return found === undefined ? undefined : dataIn(found);
    },
    missing(origin, what) {
      const remedy = options.isLive ? 'Ask for the right to read it' : 'Give it as one more file';
      if (options.skipMissing) findings.warn(origin, `${what} is not at hand, so any settings in it are left out`);
      else findings.fail(origin, `${what} may hold settings, and is not at hand. ${remedy}, or pass --skip-missing`);
    },
  };
}

function releaseOf(kured: unknown, context: ImportContext): Release {
  switch (textAt(kured, 'kind')) {
    case 'HelmRelease':
      return fromHelmRelease(kured, context);
    case 'Application':
      return fromApplication(kured, context);
    case 'ApplicationSet':
      checkApplicationSet(kured, context);
      return fromApplication(at(kured, 'application'), context);
    default:
      return { values: context.looseValues.map((values) => kuredValuesIn(values) ?? {}).reduce(layered) };
  }
}

function installationOf(
  objects: readonly unknown[],
  kured: unknown,
  context: ImportContext,
  { daemonset }: ImportOptions,
): Installation {
  const kind = textAt(kured, 'kind');
  if (kind === 'DaemonSet') {
    if (context.looseValues.length > 0)
      context.findings.warn('Helm values', 'are left out, because there is a DaemonSet');
    return { ...fromDaemonSet(kured, context), metrics: metricsIn(objects, kured) };
  }
  if (!kind && context.looseValues.length === 0) {
    throw new UserError(
      'found no kured here. Give its Helm values, HelmRelease, Argo CD Application or ApplicationSet, or DaemonSet, or no file to read the cluster.',
    );
  }
  const installation = fromChart(releaseOf(kured, context), context);
  return daemonset && !(installation.name && installation.namespace)
    ? { ...installation, ...refOf(daemonset) }
    : installation;
}

/** Finds the one kured among the documents, and translates it. Throws a `UserError` if there is none, or several. */
export function importKured(documents: readonly unknown[], options: ImportOptions = {}): ImportResult {
  const variables = options.var ?? new Map<string, string>();
  const filledIn = (value: unknown): unknown =>
    at(value, 'kind') === 'ApplicationSet' ? withApplication(value, variables) : substituted(value, variables);
  const objects = options.isLive ? documents : documents.map(filledIn);
  const kured = chooseKured(objects, options.daemonset);
  const context = contextFor(objects, kured, options);
  const translation = translate(installationOf(objects, kured, context, options), context, options.name);
  const { findings } = context;
  if (findings.errors.size === 0) {
    const { faults } = checkAlone(translation.policy);
    for (const { path, message } of faults) findings.fail(`the policy's ${path}`, message);
  }
  const errors = [...findings.errors];
  return { translation: errors.length === 0 ? translation : undefined, warnings: [...findings.warnings], errors };
}
