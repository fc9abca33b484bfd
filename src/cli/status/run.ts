import { type Node, nodes } from '../../api/builtin.js';
import { remediations, remediationTemplates } from '../../api/fencing-vocabulary.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { trimNode } from '../../api/node.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import type { Remediation } from '../../api/remediation.js';
import { controllerWarning } from '../../insight/controller-health.js';
import { awaitsDeletion } from '../../insight/left-tainted.js';
import { overview, type Overview, trimRecord } from '../../insight/overview.js';
import type { KubeApi } from '../../kube/api.js';
import { hasStatus } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import type { KubeObject } from '../../utils/kube-object.js';
import { changeFilter, follow, outageWarning } from '../cluster/follow.js';
import { leaderLeases } from '../cluster/leader-leases.js';
import { inSession, listAll, listIfAllowed, report, type Session } from '../cluster/session.js';
import { nodesWithLabels } from '../cluster/targets.js';
import { isDataFormat } from '../output.js';
import type { Line } from '../terminal/layout.js';
import type { StatusFlags } from './command.js';
import { changeLine, statusView } from './view.js';

const REFRESH_MS = 15 * SECOND;
const MAX_SINGLE_READS = 100;

function among<T extends KubeObject>(objects: Iterable<T>, chosen: Iterable<KubeObject> | undefined): T[] {
  const names = chosen && new Set([...chosen].map(({ metadata }) => metadata.name));
  return [...objects].filter(({ metadata }) => names?.has(metadata.name) ?? true);
}

function viewOf(session: Session, seen: Overview, { all }: StatusFlags): (width: number) => Line[] {
  const { clock, output, command } = session;
  return (width) => statusView(seen, { now: clock.now(), width, all, wide: output === 'wide' }, command);
}

/** A Node says if it was left off or tainted. Nodes are large, so as a rule only those that may have been are read. */
async function troubledNodes(
  api: KubeApi,
  records: Iterable<NodeReboot>,
  fences: Iterable<Remediation> = [],
): Promise<Node[]> {
  const fenced = new Set([...fences].filter(awaitsDeletion).map(({ status }) => status?.fencing?.nodeName));
  const troubled = [...records].filter(
    ({ metadata, status }) => status?.downSince !== undefined || fenced.has(metadata.name),
  );
  try {
    if (troubled.length > MAX_SINGLE_READS) return await list(api, nodes, {}, { trim: trimNode });
    const found = await Promise.all(troubled.map(({ metadata: { name } }) => api.get(nodes, { name })));
    return found.filter((node) => node !== undefined);
  } catch (error) {
    if (hasStatus(error, 403)) return [];
    throw error;
  }
}

async function readOnce({ api, clock }: Session, { selector }: StatusFlags): Promise<Overview> {
  const [records, policies, health, requests, fences = [], templates, leaders, chosen] = await Promise.all([
    listAll(api, nodeReboots, {}, { trim: trimRecord }),
    listAll(api, rebootPolicies),
    listIfAllowed(api, healthPolicies),
    listIfAllowed(api, maintenanceRequests),
    listIfAllowed(api, remediations),
    listIfAllowed(api, remediationTemplates),
    leaderLeases({ api, clock }),
    selector === undefined ? undefined : nodesWithLabels(api, selector),
  ]);
  const state = { records: among(records, chosen), policies, healthPolicies: health, requests, remediations: fences };
  const read = chosen ?? (await troubledNodes(api, records, fences));
  return overview({ ...state, templates, isSelection: !!chosen, nodes: read }, [
    controllerWarning(leaders, clock.now()),
  ]);
}

async function* readForEver(session: Session, { selector }: StatusFlags): AsyncGenerator<Overview> {
  const { api, clock } = session;
  if (selector !== undefined) await nodesWithLabels(api, selector);
  const [records, policies, health, requests, fences, templates, chosen] = await Promise.all([
    follow(session, nodeReboots),
    follow(session, rebootPolicies),
    listIfAllowed(api, healthPolicies).then((allowed) => allowed && follow(session, healthPolicies)),
    listIfAllowed(api, maintenanceRequests).then((allowed) => allowed && follow(session, maintenanceRequests)),
    listIfAllowed(api, remediations).then((allowed) => allowed && follow(session, remediations)),
    listIfAllowed(api, remediationTemplates).then((allowed) => allowed && follow(session, remediationTemplates)),
    selector === undefined ? undefined : follow(session, nodes, { labelSelector: selector }),
  ]);
  const outage = outageWarning(session, [records, policies]);
  let silence: string | undefined;
  const readTroubled = (): Promise<Node[]> => troubledNodes(api, records.values(), fences?.values());
  let troubled = await readTroubled();
  for (let checkedAt = -Infinity; ;) {
    if (clock.monotonic() - checkedAt > REFRESH_MS) {
      checkedAt = clock.monotonic();
      // Not awaited, so that an outage is shown at once. The caches report it.
      leaderLeases({ api, clock }).then(
        (found) => (silence = controllerWarning(found, clock.now())),
        () => undefined,
      );
      readTroubled().then(
        (found) => (troubled = found),
        () => undefined,
      );
    }
    const state = {
      records: among(records.values(), chosen?.values()),
      isSelection: !!chosen,
      policies: [...policies.values()],
      healthPolicies: health && [...health.values()],
      requests: requests && [...requests.values()],
      templates: templates && [...templates.values()],
    };
    yield overview({ ...state, remediations: [...(fences?.values() ?? [])], nodes: troubled }, [outage() ?? silence]);
    await sleep(clock, SECOND / 2);
  }
}

async function watch(session: Session, flags: StatusFlags): Promise<void> {
  const { screen } = session;
  const ifChanged = changeFilter();
  let isFirst = true;
  for await (const seen of readForEver(session, flags)) {
    if (isDataFormat(session.output)) {
      if (ifChanged('', [JSON.stringify(seen)]).length === 0) continue;
      if (session.output === 'yaml') screen.print([['---']]);
      await report(session, seen, () => []);
    } else if (screen.isLive) {
      screen.show(viewOf(session, seen, flags)(screen.width));
    } else {
      const changes = [
        ...ifChanged('', [seen.warnings.join(' ') || 'No more warnings.']),
        ...seen.policies.flatMap(({ name, state }) => ifChanged(`policy/${name}`, [`policy ${name}  ${state}`])),
        ...seen.healthPolicies.flatMap(({ name, state }) =>
          ifChanged(`health/${name}`, [`health policy ${name}  ${state}`]),
        ),
        ...seen.nodes.flatMap((node) => ifChanged(node.name, changeLine(node))),
      ];
      screen.print(isFirst ? viewOf(session, seen, flags)(Infinity) : changes);
    }
    // As when `head` has read enough.
    if (!process.stdout.writable) return;
    isFirst = false;
  }
}

export function status(flags: StatusFlags): Promise<void> {
  return inSession(flags, async (session) => {
    if (flags.watch) return watch(session, flags);
    const seen = await readOnce(session, flags);
    return report(session, seen, viewOf(session, seen, flags));
  });
}
