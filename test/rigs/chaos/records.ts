import type { DisruptionRecord } from '../../../src/api/disruption-record.js';
import { disruptionRecords, RecordAnnotation } from '../../../src/api/record-vocabulary.js';
import { list } from '../../../src/kube/list.js';
import type { Controller } from '../../../src/lab/controller.js';
import { RECORD_LOG_MESSAGE } from '../safety/records-rule.js';
import type { Inquest } from './inquest.js';
import type { Rig } from './rig.js';

function loggedBy(controller: Controller): string[] {
  const lines = controller.log().split('\n');
  return lines
    .filter((line) => line.includes(`"msg":"${RECORD_LOG_MESSAGE}"`))
    .map((line) => (JSON.parse(line) as { record: string }).record);
}

const writerOf = ({ metadata }: DisruptionRecord): string | undefined =>
  metadata.annotations?.[RecordAnnotation.writer];

/** Compares the records in the cluster with what the machines did, and gives what it has counted. */
export async function judgeRecords({ lab, survivor }: Rig, inquest: Inquest): Promise<Map<string, number>> {
  const { audit, searchForSecret } = inquest.rules;
  const records = await list(lab.api, disruptionRecords);
  const lines = lab.controllers.flatMap(loggedBy);
  for (const name of lines) audit.logged(name);
  const ofSurvivor = loggedBy(survivor);
  const neverKilled = records.filter(({ metadata }) => ofSurvivor.includes(metadata.name)).map(writerOf);
  for (const fault of audit.faults(records, (record) => neverKilled.includes(writerOf(record))))
    inquest.violate('Records', fault);
  if (records.length > 0 && lines.length === 0) inquest.violate('Records', 'no record is in a log');
  audit.countExcuses(records);
  searchForSecret('a record', records);
  const counts = new Map([
    ['disruptions checked for their record', audit.disruptions],
    ['records in the logs', lines.length],
  ]);
  for (const { spec } of records) counts.set(`records: ${spec.type}`, (counts.get(`records: ${spec.type}`) ?? 0) + 1);
  return counts;
}
