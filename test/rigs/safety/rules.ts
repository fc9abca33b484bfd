import type { Remediation } from '../../../src/api/remediation.js';
import { guardDeletedNodes } from './deleted-node-rule.js';
import type { Evidence } from './evidence.js';
import { FenceRecords } from './fence-records.js';
import { FencingRules } from './fencing-rules.js';
import { guardMaintenance } from './maintenance-rule.js';
import { MarksRule } from './marks-rule.js';
import { PlannedRules } from './planned-rules.js';
import { RecordsRule } from './records-rule.js';
import { guardSecret } from './secrets-rule.js';

/** The checks of the safety rules. They follow the history by themselves, and must be told what machines do. */
export interface Rules {
  readonly records: FenceRecords;
  readonly fencing: FencingRules;
  readonly planned: PlannedRules;
  readonly marks: MarksRule;
  readonly audit: RecordsRule;
  readonly searchForSecret: (where: string, value: unknown) => void;
}

interface Wiring {
  readonly password: string;
  readonly machineOf: (remediation: Remediation, node: string) => string | undefined;
}

export function watchRules(evidence: Evidence, { password, machineOf }: Wiring): Rules {
  const records = new FenceRecords(evidence, machineOf);
  guardDeletedNodes(evidence);
  guardMaintenance(evidence);
  return {
    records,
    fencing: new FencingRules(evidence, records),
    planned: new PlannedRules(evidence),
    marks: new MarksRule(evidence),
    audit: new RecordsRule(evidence),
    searchForSecret: guardSecret(evidence, password),
  };
}
