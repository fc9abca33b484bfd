import { parse } from 'yaml';
import { describeFaults } from '../../src/api/fault.js';
import { kinds } from '../../src/api/kinds.js';
import { checkObject } from '../../src/cli/validate/check-object.js';
import { messageOf } from '../../src/utils/errors.js';
import { parseManifests } from '../../src/utils/manifests.js';
import { fieldsOf, isRecord } from '../../src/utils/merge-patch.js';
import { chartValues } from '../generate/chart-values.js';
import type { Block, Page } from './pages.js';
import { commandsOf, hereDocuments } from './shell.js';

type Fields = Readonly<Record<string, unknown>>;

const NOT_MANIFESTS = ['sh', 'console', 'text', 'csv', 'toml', 'ts', 'perl', 'promql', 'dockerfile', 'ini', 'lua'];

/** Formats of other tools. Of these, only the chart values within them are checked. */
const FOREIGN: Readonly<Record<string, (value: unknown) => boolean>> = {
  'an Ansible playbook': (value) => Array.isArray(value) && value.every((play) => 'hosts' in fieldsOf(play)),
  'the body of a notification': (value) => 'event' in fieldsOf(value) && 'version' in fieldsOf(value),
  'an object of Argo CD': (value) => groupOf(value) === 'argoproj.io',
  'an object of Flux': (value) => groupOf(value).endsWith('.toolkit.fluxcd.io'),
  'a kustomization': (value) => groupOf(value) === 'kustomize.config.k8s.io',
};

/** By the object's name, the field for which its page says that it is refused. */
const MEANT_TO_FAIL: Readonly<Record<string, string>> = { probe: 'spec.schedule.timeZone' };

function groupOf(value: unknown): string {
  const { apiVersion } = fieldsOf(value);
  return typeof apiVersion === 'string' ? apiVersion.replace(/\/.*/, '') : '';
}

/** Only an API server can check these, so an end-to-end test does. */
function isBuiltIn(value: unknown): boolean {
  return /^(v1|apps|batch|policy|[a-z.]+\.k8s\.io)$/.test(groupOf(value)) && !isForeign(value);
}

function isForeign(value: unknown): boolean {
  return Object.values(FOREIGN).some((matches) => matches(value));
}

function valuesFaults(values: unknown): string[] {
  const issues = chartValues.safeParse(values).error?.issues ?? [];
  return issues.map(({ path, message }) => [...(path.length > 0 ? [path.join('.')] : []), message].join(': '));
}

/** An example may leave out its `apiVersion` and its name. */
async function objectFaults(object: Fields): Promise<string[]> {
  const apiVersion = kinds.find(({ resource }) => resource.kind === object.kind)?.resource.apiVersion;
  const { kind, faults } = await checkObject({ apiVersion, metadata: { name: 'example' }, ...object });
  if (!kind && faults.length === 0) return [`${String(object.kind)} is an unknown kind: name its format in FOREIGN`];
  const meant = MEANT_TO_FAIL[String(fieldsOf(object.metadata).name)];
  if (meant && !faults.some(({ path }) => path === meant)) return [`${meant} should be refused`];
  return faults.filter(({ path }) => path !== meant).map((fault) => describeFaults([fault]));
}

/** A fragment must be sound in one of the places where it could stand. */
async function fragmentFaults(fragment: Fields): Promise<string[]> {
  const spec = Object.keys(fragment).join() === 'spec' ? fieldsOf(fragment.spec) : fragment;
  const ofSpec = (kind: string, needs = {}): Promise<string[]> => objectFaults({ kind, spec: { ...needs, ...spec } });
  const template = { spec: { agent: 'fence_ipmilan', nodeSecretNames: { example: 'example' }, ...spec } };
  const places = Object.entries({
    'chart values': valuesFaults(fragment),
    'a RebootPolicy': await ofSpec('RebootPolicy'),
    'a schedule': await objectFaults({ kind: 'RebootPolicy', spec: { schedule: fragment } }),
    'a HealthPolicy': await ofSpec('HealthPolicy', { fenceTemplates: [{ name: 'example' }] }),
    'a MaintenanceRequest': await ofSpec('MaintenanceRequest', { nodeName: 'example' }),
    'a template': await objectFaults({
      kind: 'FenceAgentsRemediationTemplate',
      spec: 'template' in spec ? spec : { template },
    }),
  });
  if (places.some(([, faults]) => faults.length === 0)) return [];
  return [['it fits nowhere', ...places.map(([place, faults]) => `as ${place}: ${faults.join('; ')}`)].join('\n  ')];
}

async function documentFaults(value: unknown): Promise<string[]> {
  if (isForeign(value)) {
    const { values, source } = fieldsOf(fieldsOf(value).spec);
    const given = values ?? fieldsOf(fieldsOf(source).helm).valuesObject;
    return given === undefined ? [] : valuesFaults(given);
  }
  if (isBuiltIn(value)) return [];
  if (!isRecord(value)) return ['this is in an unknown format: name it in FOREIGN'];
  return 'kind' in value ? objectFaults(value) : fragmentFaults(value);
}

function dataBlocks({ blocks }: Page): Block[] {
  return [...blocks, ...blocks.flatMap(hereDocuments)].filter(({ language }) => !NOT_MANIFESTS.includes(language));
}

function documentsOf({ language, text }: Block): unknown[] {
  if (language !== 'yaml' && language !== 'json') throw new Error(`"${language}" is an unknown language`);
  return parseManifests(text, 'the block').map(({ value }) => value);
}

/** The values that a `helm` command gives to our chart with `--set`. */
function settingsOf(words: readonly string[]): unknown[] {
  if (words[0] !== 'helm' || !words.includes('rekindle')) return [];
  const settings = words.filter((_, index) => words[index - 1] === '--set');
  return settings
    .flatMap((text) => text.split(/,(?![^{]*})/))
    .map((setting) => {
      const [path = '', text = ''] = setting.split(/=(.*)/);
      const scalar: unknown = /^(true|false|\d+)$/.test(text) ? parse(text) : text;
      const value = text.startsWith('{') ? text.slice(1, -1).split(',') : scalar;
      return path.split(/(?<!\\)\./).reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
    });
}

/** What is wrong in the page's manifests, fragments of manifests and chart values. */
export async function manifestFaults(page: Page): Promise<string[]> {
  const faults: string[] = [];
  const add = ({ where }: Block, found: readonly string[]): void => {
    faults.push(...found.map((fault) => `${where}: ${fault}`));
  };
  for (const block of dataBlocks(page)) {
    try {
      for (const value of documentsOf(block)) add(block, await documentFaults(value));
    } catch (error) {
      add(block, [messageOf(error)]);
    }
  }
  for (const block of page.blocks) add(block, commandsOf(block).flatMap(settingsOf).flatMap(valuesFaults));
  return faults;
}

/** The page's whole objects, of our kinds and of Kubernetes' own, that an API server must accept. */
export function wholeObjects(page: Page): Fields[] {
  const isOurs = ({ apiVersion }: Fields): boolean => kinds.some(({ resource }) => resource.apiVersion === apiVersion);
  return dataBlocks(page)
    .flatMap(documentsOf)
    .filter(isRecord)
    .filter((value) => isBuiltIn(value) || (isOurs(value) && 'metadata' in value))
    .filter(({ metadata }) => !(String(fieldsOf(metadata).name) in MEANT_TO_FAIL));
}
