import type { PlantedBug } from './planted-bug.js';

export const RECORD_BUGS: Readonly<Record<string, PlantedBug>> = {
  'names-a-record-by-its-leader': {
    rule: 'Records',
    file: 'src/controllers/records/writer.ts',
    right: 'const metadata = { name, labels,',
    wrong: 'const metadata = { name: `${name}-${this.#id}`, labels,',
    also: [
      {
        file: 'src/controllers/records/writer.ts',
        right: 'log.info({ record: record.name,',
        wrong: 'log.info({ record: `${record.name}-${this.#id}`,',
      },
    ],
  },
  'gives-a-record-one-try': {
    rule: 'Records',
    file: 'src/controllers/records/writer.ts',
    right: 'entry.isInDoubt ||= !isRefusal;',
    wrong: 'this.#finish(entry.record, false); return true;',
  },
  'forgets-that-it-ordered-a-boot': {
    rule: 'Records',
    file: 'src/decisions/records/boots.ts',
    right: 'if (isOrdered) return',
    wrong: 'if (false) return',
  },
};
