import type { Finding } from '../../insight/checks/check.js';
import type { Coverage } from '../../insight/checks/coverage.js';
import { counted } from '../../insight/wording.js';
import type { CommandWriter } from '../cluster/session.js';
import { type Line, paragraph, sections } from '../terminal/layout.js';

/** A screen of 24 lines, less the prompt. */
const HEIGHT = 23;
const MARKS = {
  Fault: { text: 'FAULT  ', tone: 'red' },
  Unchecked: { text: 'UNSURE ', tone: 'red' },
  Warning: { text: 'WARN   ', tone: 'yellow' },
} as const;
const INDENT = ' '.repeat(MARKS.Fault.text.length);

interface ViewOptions {
  readonly width: number;
  readonly all?: boolean;
}

function findingView({ severity, message, advice, names }: Finding, { width, all }: ViewOptions): Line[] {
  const isCut = all && names.some((name) => !message.includes(name));
  const texts = [message, ...(isCut ? [`All: ${names.join(' ')}`] : [])];
  if (width === Infinity) return [[MARKS[severity], [...texts, advice].join(' ')]];
  const [first = [], ...rest] = texts.flatMap((text) => paragraph(text, width, INDENT));
  return [[MARKS[severity], ...first.slice(1)], ...rest, ...paragraph({ text: advice, tone: 'cyan' }, width, INDENT)];
}

function verdictView({ ok, findings, subjects }: Coverage, width: number): Line[] {
  const listed = (title: string, wanted: string): string[] => {
    const names = subjects.flatMap(({ name, result }) => (result === wanted ? name : []));
    return names.length > 0 ? [`${title}: ${names.join(', ')}.`] : [];
  };
  const count = (wanted: string): number => findings.filter(({ severity }) => severity === wanted).length;
  const unchecked = subjects.filter(({ result }) => result === 'Unchecked').length;
  const counts = [
    count('Fault') > 0 || ok ? counted(count('Fault'), 'fault') : '',
    unchecked > 0 ? `${counted(unchecked, 'subject')} not checked` : '',
    count('Warning') > 0 ? counted(count('Warning'), 'warning') : '',
  ];
  const rest = [...listed('Passed', 'Passed'), ...listed('Not in use', 'NotInUse')].join(' ');
  return [
    ...(rest ? paragraph({ text: rest, tone: 'dim' }, width) : []),
    [{ text: `${ok ? 'OK' : 'Not OK'}: ${counts.filter(Boolean).join(', ')}.`, tone: ok ? 'green' : 'red' }],
  ];
}

/** On a terminal it shows as many findings as fit on one screen, and elsewhere all of them, one on a line. */
export function coverageView(result: Coverage, options: ViewOptions, command: CommandWriter): Line[] {
  const { width, all } = options;
  const blocks = result.findings.map((finding) => findingView(finding, options));
  const verdict = verdictView(result, width);
  const showing = (count: number): Line[] => {
    const more = `${counted(blocks.length - count, 'more finding')}: ${command('rekindle', 'check', '--all')}`;
    return sections([...blocks.slice(0, count).flat(), ...(count < blocks.length ? [[more]] : [])], verdict);
  };
  let count = blocks.length;
  while (!all && width < Infinity && count > 1 && showing(count).length > HEIGHT) count--;
  return showing(count);
}
