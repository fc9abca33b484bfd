import { setImmediate } from 'node:timers/promises';
import { nodes } from '../../api/builtin.js';
import type { DisruptionRecord } from '../../api/disruption-record.js';
import { trimNode } from '../../api/node.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { disruptionRecords } from '../../api/record-vocabulary.js';
import { trimRecord } from '../../insight/overview.js';
import {
  type Disruption,
  history,
  type History,
  readRecord,
  type Unreadable,
} from '../../insight/report/disruptions.js';
import { standings, type Standings } from '../../insight/report/standing.js';
import { isNotFound } from '../../kube/api-error.js';
import { readPages } from '../../kube/list.js';
import { UserError } from '../../utils/errors.js';
import { listAll, type Session } from '../cluster/session.js';

const PAGE_SIZE = 500;

export async function readHistory({ api, clock }: Session, since: number | undefined): Promise<History> {
  // Taken first: what is written while the pages are read is not in them.
  const now = clock.now();
  const pages: Promise<(Disruption | Unreadable)[]>[] = [];
  // Put off until the next request is out, so that the API server and we work at the same time.
  const onPage = (items: readonly DisruptionRecord[]): void => {
    pages.push(setImmediate().then(() => items.map(readRecord)));
  };
  try {
    await readPages(api, disruptionRecords, {}, { pageSize: PAGE_SIZE, onPage });
  } catch (error) {
    if (!isNotFound(error)) throw error;
    throw new UserError(
      `this cluster does not know ${disruptionRecords.plural}. Install or upgrade rekindle with its CRDs, or choose another --context.`,
    );
  }
  return history((await Promise.all(pages)).flat(), now, since);
}

export async function readStandings({ api, clock }: Session): Promise<Standings> {
  const [policies, records, all] = await Promise.all([
    listAll(api, rebootPolicies),
    listAll(api, nodeReboots, {}, { trim: trimRecord }),
    listAll(api, nodes, {}, { trim: trimNode }),
  ]);
  return standings({ policies, records, nodes: all }, clock.now());
}
