import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { projectPath } from '../src/lab/project.js';
import { anchorOf } from './docs/pages.js';

interface Rule {
  readonly alert: string;
  readonly labels: { readonly severity: string };
  readonly annotations: { readonly runbook?: string };
}

const read = (path: string): string => readFileSync(projectPath(path), 'utf8');
const { groups } = parse(read('charts/rekindle/files/alerts.yaml')) as { groups: { rules: Rule[] }[] };
const rules = groups.flatMap((group) => group.rules);

// A comment in a shell example looks like a heading.
const sections = read('docs/runbook.md')
  .replace(/```.*?```/gs, '')
  .split(/^#+ /m)
  .map((text) => ({ link: `docs/runbook.md#${anchorOf(text.split('\n', 1).join(''))}`, text }));

describe.each(rules)('$alert', ({ alert, labels, annotations: { runbook } }) => {
  it('links to one heading of the runbook, whose section gives its name and severity', () => {
    const linked = sections.filter(({ link }) => link === runbook).map(({ text }) => text);
    expect(linked).toEqual([expect.stringContaining(`\`${alert}\`, ${labels.severity}.`)]);
  });

  it('shares that section with no other alert', () => {
    const sharing = rules.filter(({ annotations }) => annotations.runbook === runbook);
    expect(sharing.map((rule) => rule.alert)).toEqual([alert]);
  });

  it('has the same link in the table of alerts', () => {
    expect(read('docs/monitoring.md')).toContain(`[\`${alert}\`](${runbook?.replace('docs/', '') ?? ''})`);
  });
});
