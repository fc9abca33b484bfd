import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import YAML from 'yaml';
import { pods } from '../../../src/api/builtin.js';
import { list } from '../../../src/kube/list.js';
import type { Lab } from '../../../src/lab/lab.js';
import type { Machine } from '../../../src/lab/machine/machine.js';
import type { Outlet } from '../../support/scripted-fence-agent.js';
import {
  checksum,
  configMaps,
  type Fixture,
  HOST_FILES,
  machineValues,
  NAMESPACE as namespace,
  type Objects,
  RECENT_FENCES,
  RESOURCES,
  restartsOf,
} from '../fixture.js';

export interface Subject {
  readonly lab: Lab;
  readonly machine: Machine;
  readonly hasAgent: boolean;
  readonly outlets: Map<string, Outlet>;
}

async function readObjects({ lab: { api }, machine: { name } }: Subject): Promise<Objects> {
  const refs = {
    node: { name },
    nodeLease: { namespace: 'kube-node-lease', name },
    medik8sLease: { namespace: 'medik8s-leases', name: `node-${name}` },
    secret: { namespace, name },
    policy: { name },
    nodeReboot: { name },
    template: { namespace, name },
  };
  const found = Object.entries(refs).map(async ([role, ref]) => [role, await api.get(RESOURCES[role], ref)]);
  const [entries, remediations] = await Promise.all([Promise.all(found), list(api, RESOURCES.remediation)]);
  const remediation = remediations.find(({ metadata }) => metadata.name.startsWith(name));
  return { ...Object.fromEntries(entries), remediation };
}

function readMachine({ machine, outlets }: Subject) {
  const read = (name: string) => readFileSync(machine.path(name), 'utf8');
  const stateFiles = readdirSync(machine.path('state/.')).filter((name) => name.endsWith('.json'));
  const outletState = (outlet: Outlet) => ({
    power: outlet.power,
    switches: outlet.switches,
    wired: outlet.read('wire') !== '',
    fails: ['off', 'on', 'status'].filter((action) => outlet.read(`before-${action}`).includes('exit 1')),
  });
  return {
    state: machine.state,
    events: machine.events(),
    restarts: restartsOf(machine),
    files: Object.fromEntries(HOST_FILES.filter((name) => existsSync(machine.path(name))).map((n) => [n, read(n)])),
    outlets: Object.fromEntries([...outlets].map(([name, outlet]) => [name, outletState(outlet)])),
    agentState: Object.fromEntries(stateFiles.map((name) => [name, JSON.parse(read(`state/${name}`))])),
  };
}

/** The caller holds back all writes to the API. If the machine changes meanwhile, everything is read again. */
export async function snapshot(subject: Subject): Promise<Fixture> {
  const { lab, hasAgent } = subject;
  const { name } = subject.machine;
  // This creates the folder, which a machine with no agent lacks.
  lab.workspace.path(`machines/${name}/state/file`);
  const before = readMachine(subject);
  const [objects, pod, recent] = await Promise.all([
    readObjects(subject),
    lab.api.get(pods, { namespace: 'default', name }),
    lab.api.get(configMaps, RECENT_FENCES),
  ]);
  if (!isDeepStrictEqual(before, readMachine(subject))) return snapshot(subject);
  const { outlets, agentState, ...machine } = before;
  return {
    capturedAt: new Date().toISOString(),
    machine: { ...machine, hasAgent, hasPod: pod !== undefined },
    outlets,
    agentState,
    recentFences: recent?.data?.[name],
    objects,
  };
}

/** Without the fields that the API server and the kubelet set themselves. */
function trimmed(role: string, object) {
  const { name, namespace, labels, annotations, finalizers, ownerReferences, deletionTimestamp } = object.metadata;
  const metadata = { name, namespace, labels, annotations, finalizers, ownerReferences, deletionTimestamp };
  const { spec, data, status } = object;
  if (role === 'nodeLease') return { metadata: { name, namespace }, spec };
  if (role !== 'node') return { metadata, spec, data, status };
  return { metadata, spec, status: { conditions: status.conditions, nodeInfo: { bootID: status.nodeInfo.bootID } } };
}

export function toFile(fixture: Fixture, machine: Machine): string {
  const objects = Object.entries(fixture.objects).filter(([, object]) => object);
  const agentState = Object.entries(fixture.agentState).map(([name, file]) => {
    if (file.sha256 !== checksum(file.data)) throw new Error(`${name} has a checksum that the tests cannot make anew`);
    return [name, { ...file, sha256: '${checksum}' }];
  });
  let text = JSON.stringify({
    ...fixture,
    agentState: Object.fromEntries(agentState),
    objects: Object.fromEntries(objects.map(([role, object]) => [role, trimmed(role, object)])),
  }).replace(/"owner":"\d+:\d+"/g, '"owner":"${owner}"');
  const uids = objects.map(([role, { metadata }]) => [`uid of ${role}`, metadata.uid]);
  for (const [name, value] of [...uids, ...Object.entries(machineValues(machine))]) {
    text = text.replaceAll(value, () => `\${${name}}`);
  }
  const document = new YAML.Document(JSON.parse(text));
  YAML.visit(document, {
    Collection(_key, node) {
      const isFlat = node.items.every((item) => YAML.isScalar(YAML.isPair(item) ? item.value : item));
      node.flow = JSON.stringify(node).length <= (isFlat ? 260 : 100);
    },
    Scalar(_key, node) {
      if (String(node.value).includes('\n')) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true, doubleQuotedAsJSON: true, flowCollectionPadding: false });
}
