import type { Change } from '../../api/change.js';
import type { Fault } from '../../api/fault.js';
import type { Rule } from '../../api/rules.js';
import { hasUnitSuffix } from '../../api/unit-name.js';
import { messageOf } from '../../utils/errors.js';
import { globMatcher } from './glob.js';

const IN_UNIT_FOLDER = /^\/(?:etc|run|lib|usr\/lib|usr\/local\/lib)\/systemd\/system\/([^/]+)(?:\/([^/]+))?$/;

/** The unit that a file defines, extends with a drop-in, or enables. */
function unitOfFile(path: string): string | undefined {
  const [, first = '', second] = IN_UNIT_FOLDER.exec(path) ?? [];
  if (first.endsWith('.d')) return first.slice(0, -'.d'.length);
  if (/\.(wants|requires|upholds)$/.test(first)) return second;
  return second === undefined ? first : undefined;
}

function compile(rule: Rule): (change: Change) => boolean {
  const file = globMatcher(rule.files ?? []);
  const pack = globMatcher(rule.packages ?? []);
  const unitName = globMatcher(rule.units ?? []);
  const unit = (name = ''): boolean =>
    hasUnitSuffix(name) && (unitName(name) || unitName(name.replace(/\.service$/, '')));
  return ({ kind, name, change }) => {
    if (rule.changes && !rule.changes.includes(change)) return false;
    if (kind === 'File') return file(name) || unit(unitOfFile(name));
    return (kind === 'Package' && pack(name)) || (kind === 'Unit' && unit(name));
  };
}

// The controller plans every due node again on each reconcile, with the same rules.
const compiled = new WeakMap<Rule, (change: Change) => boolean>();

/** Throws if a pattern of the rule is malformed. */
export function covers(rule: Rule, change: Change): boolean {
  const test = compiled.get(rule) ?? compile(rule);
  compiled.set(rule, test);
  return test(change);
}

function patternFault(field: 'files' | 'packages' | 'units', pattern: string): string | undefined {
  if (pattern.startsWith('!'))
    return 'a pattern cannot be negated; add a rule with the action Reboot for the exception';
  if (field !== 'files' && pattern.includes('/')) return 'must be a name, not a path';
  if (field === 'files' && !/^(\/|\*\*(\/|$))/.test(pattern)) return 'must be an absolute path, such as /etc/hosts';
  if (/\/\.{0,2}(\/|$)/.test(pattern))
    return 'must not hold //, /./ or /../, or end in /; for a whole folder end in /**';
  try {
    globMatcher([pattern]);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function faultsOf(rule: Rule, path: string): Fault[] {
  const faults = (['files', 'packages', 'units'] as const).flatMap((field) =>
    (rule[field] ?? []).flatMap((pattern, index) => {
      const message = patternFault(field, pattern);
      return message ? [{ path: `${path}.${field}[${index}]`, message }] : [];
    }),
  );
  if (rule.packages && rule.changes && !rule.changes.includes('Modified')) {
    faults.push({ path: `${path}.changes`, message: 'a package always counts as Modified, so none would match' });
  }
  return faults;
}

/** What the schema cannot catch. */
export function ruleFaults(rules: readonly Rule[] | undefined): Fault[] {
  return (rules ?? []).flatMap((rule, index) => faultsOf(rule, `spec.rules[${index}]`));
}
