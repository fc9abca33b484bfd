import { fieldsOf, isRecord } from '../../utils/merge-patch.js';
import { nearest } from '../../utils/nearest.js';
import { shortList } from '../../utils/text.js';
import { at, type Fields, isBlank, textAt, textOf } from './fields.js';
import type { Findings } from '../findings.js';
import { type Argument, type ImportContext, type Installation, isAtLeast, versionOfTag } from './installation.js';
import { flagNamed, kindOfFlag, KURED_FLAGS, type KuredFlag } from './kured-flags.js';
import { unfilledIn } from './variables.js';

/** kured's chart with its values, as one release. */
export interface Release {
  readonly values: Fields;
  readonly name?: string;
  readonly namespace?: string;
  readonly chartVersion?: string;
  readonly secretVariables?: Installation['secretVariables'];
}

const HOST_PATH_KEY = 'useRebootSentinelHostPath';
const FLAG_OF_KEY = new Map<string, KuredFlag>([
  ...KURED_FLAGS.filter((flag) => !/^(ds-|node-id)/.test(flag)).map(
    (flag) => [flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()), flag] as const,
  ),
  ['annotationTtl', 'lock-ttl'],
]);
const CONFIGURATION_KEYS = [...FLAG_OF_KEY.keys(), HOST_PATH_KEY];

const SHAPES = {
  configuration: 'map',
  extraArgs: 'map',
  extraEnvVars: 'list',
  nodeSelector: 'map',
  tolerations: 'list',
};
const READ_KEYS = [...Object.keys(SHAPES), 'affinity', 'nameOverride', 'fullnameOverride', 'dsAnnotations', 'metrics'];
const POD_KEYS = [
  ...['image', 'revisionHistoryLimit', 'updateStrategy', 'maxUnavailable', 'podAnnotations', 'podLabels', 'rbac'],
  ...['serviceAccount', 'podSecurityPolicy', 'containerSecurityContext', 'resources', 'hostNetwork'],
  ...['service', 'livenessProbe', 'readinessProbe', 'priorityClassName', 'initContainers', 'volumes', 'volumeMounts'],
  ...['enabled', 'global'],
];
const CHART_KEYS = [...READ_KEYS, ...POD_KEYS];

const CONTROL_PLANE_TOLERATIONS = ['control-plane', 'master'].map((role) => ({
  key: `node-role.kubernetes.io/${role}`,
  effect: 'NoSchedule',
}));

function hasKuredSettings(values: unknown): boolean {
  const keysOf = (field: string): string[] => Object.keys(fieldsOf(at(values, field)));
  return keysOf('configuration').some((key) => FLAG_OF_KEY.has(key)) || keysOf('extraArgs').some(flagNamed);
}

/** kured's values inside those of a chart that wraps it, under its name or an alias. */
export function nestedValues(values: Fields): Fields | undefined {
  if (isRecord(values.kured)) return nestedValues(values.kured) ?? values.kured;
  for (const member of Object.values(values).filter(isRecord)) {
    const found = nestedValues(member) ?? (hasKuredSettings(member) ? member : undefined);
    if (found) return found;
  }
  return undefined;
}

/** Undefined if nothing in the document is a key of kured's chart. */
export function kuredValuesIn(values: Fields): Fields | undefined {
  if (hasKuredSettings(values)) return values;
  return nestedValues(values) ?? (CHART_KEYS.some((key) => Object.hasOwn(values, key)) ? values : undefined);
}

function warnOfUnknown(key: string, parent: string, findings: Findings): void {
  const misplaced = parent === '' && FLAG_OF_KEY.has(key);
  const meant = misplaced ? `configuration.${key}` : nearest(key, parent === '' ? CHART_KEYS : CONFIGURATION_KEYS);
  const hint = meant ? `. Did you mean ${meant}?` : '';
  findings.warn(parent + key, `is not a key of kured's chart, so it had no effect and is left out${hint}`);
}

function checkKeys(values: Fields, findings: Findings): void {
  for (const [key, shape] of Object.entries(SHAPES)) {
    const fits = shape === 'map' ? isRecord(values[key]) : Array.isArray(values[key]);
    if (!fits && !isBlank(values[key])) findings.fail(key, `must be a ${shape}`);
  }
  for (const key of Object.keys(values)) if (!CHART_KEYS.includes(key)) warnOfUnknown(key, '', findings);
  const ofPods = POD_KEYS.filter((key) => !isBlank(values[key]));
  if (ofPods.length > 0)
    findings.warn(shortList(ofPods, POD_KEYS.length), "about kured's own pods, so not carried over");
}

function argumentsOf(flag: KuredFlag, value: unknown, origin: string, context: ImportContext): Argument[] {
  const { findings } = context;
  if (isBlank(value)) {
    if (flag === 'reboot-days' && Array.isArray(value)) {
      findings.warn(origin, 'an empty list means every day. If it was meant as a pause, set spec.paused');
    }
    if (value === 0 && (flag === 'drain-grace-period' || flag === 'end-time')) {
      findings.warn(origin, "the chart takes the number 0 for unset, so kured's default applies");
    }
    return [];
  }
  const items: unknown[] = Array.isArray(value) && kindOfFlag(flag) === 'list' ? value : [value];
  const texts = items.flatMap((item) => textOf(item) ?? []);
  if (texts.length < items.length) findings.fail(origin, 'must be text or a number; put it in quotes');
  // The chart passes this one with no value.
  if (
    flag === 'force-reboot' &&
    texts.every((text) => unfilledIn(text, context).length === 0 && !text.startsWith('$('))
  ) {
    if (typeof value === 'string' && value !== 'true') findings.warn(origin, 'the chart takes any text for true');
    return [{ flag, text: 'true', origin }];
  }
  return texts.map((text) => ({ flag, text, origin }));
}

/** From 5.4.1 the chart passes the sentinel command only if it does not mount the sentinel's folder. */
function passesCommand(configuration: Fields, chartVersion: string | undefined, findings: Findings): boolean {
  const mounts = !Object.hasOwn(configuration, HOST_PATH_KEY) || !isBlank(configuration[HOST_PATH_KEY]);
  const drops = mounts && isAtLeast(chartVersion, '5.4.1');
  if (drops === false || isBlank(configuration.rebootSentinelCommand)) return true;
  const outcome = drops
    ? 'So kured watched the sentinel file, and so will the agent. To use the command, set agent.rebootSentinelCommand'
    : 'If your chart is that new, kured never ran the command. The import keeps it. To get what really took effect, pass --chart-version';
  findings.warn(
    'configuration.rebootSentinelCommand',
    `from 5.4.1, kured's chart drops this command unless ${HOST_PATH_KEY} is false. ${outcome}`,
  );
  return !drops;
}

function configuredArguments(
  configuration: Fields,
  chartVersion: string | undefined,
  context: ImportContext,
): Argument[] {
  const withCommand = passesCommand(configuration, chartVersion, context.findings);
  return Object.entries(configuration).flatMap(([key, value]) => {
    const flag = FLAG_OF_KEY.get(key);
    if (!flag && key !== HOST_PATH_KEY) warnOfUnknown(key, 'configuration.', context.findings);
    if (!flag || (flag === 'reboot-sentinel-command' && !withCommand)) return [];
    return argumentsOf(flag, value, `configuration.${key}`, context);
  });
}

function extraArguments(extraArgs: Fields, findings: Findings): Argument[] {
  return Object.entries(extraArgs).flatMap(([name, value]) => {
    const [flag, origin] = [flagNamed(name), `extraArgs.${name}`];
    if (!flag) {
      findings.warn(origin, 'is not a flag of kured, and is left out');
      return [];
    }
    const bare = kindOfFlag(flag) === 'switch' ? 'true' : undefined;
    const text = isBlank(value) ? bare : textOf(value);
    if (value === false && bare)
      findings.warn(origin, 'the chart passes false as a bare flag, so this was on, and stays on');
    if (text === undefined) findings.fail(origin, 'must be text; put the value in quotes');
    return text === undefined ? [] : { flag, text, origin };
  });
}

function daemonSetName({ values, name: release }: Release): string | undefined {
  const name = textAt(values, 'nameOverride') || 'kured';
  const full =
    textAt(values, 'fullnameOverride') || (release && (release.includes(name) ? release : `${release}-${name}`));
  return full?.slice(0, 63).replace(/-$/, '');
}

/** As much as the importer needs to know of which kured a chart brings. */
function kuredVersionOf(chartVersion: string | undefined): string | undefined {
  const isRecent = isAtLeast(chartVersion, '5.5.2');
  if (isRecent === undefined) return undefined;
  if (isRecent) return '>=1.16.2';
  return isAtLeast(chartVersion, '5.4.0') ? '1.15.0 - 1.16.1' : '<1.15.0';
}

/** What the chart would render. */
export function fromChart(release: Release, context: ImportContext): Installation {
  const { values, namespace, secretVariables, chartVersion = context.chartVersion } = release;
  checkKeys(values, context.findings);
  const configuration = fieldsOf(values.configuration);
  const extra = extraArguments(fieldsOf(values.extraArgs), context.findings);
  const hasDefaultSelector = values.nodeSelector !== null && isAtLeast(chartVersion, '4.5.0') !== false;
  const nodeSelector = { ...(hasDefaultSelector && { 'kubernetes.io/os': 'linux' }), ...fieldsOf(values.nodeSelector) };
  return {
    args: [...configuredArguments(configuration, chartVersion, context), ...extra],
    container: { env: values.extraEnvVars, volumeMounts: values.volumeMounts },
    pod: {
      nodeSelector,
      affinity: values.affinity,
      tolerations: isBlank(values.tolerations) ? CONTROL_PLANE_TOLERATIONS : values.tolerations,
      volumes: values.volumes,
    },
    version: versionOfTag(textAt(values, 'image.tag')) ?? kuredVersionOf(chartVersion),
    name: daemonSetName(release),
    namespace,
    annotations: fieldsOf(values.dsAnnotations),
    metrics: fieldsOf(values.metrics),
    isFromChart: true,
    mountsSentinel: configuration[HOST_PATH_KEY] !== false,
    secretVariables,
  };
}
