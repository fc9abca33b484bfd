import { describe, expect, it } from '@jest/globals';
import { commandFaults } from './docs/commands.js';
import { linkFaults } from './docs/links.js';
import { manifestFaults } from './docs/manifests.js';
import { type Page, parsePage, readPages } from './docs/pages.js';

const pages = await readPages();

async function faultsOf(page: Page): Promise<string[]> {
  return [...(await manifestFaults(page)), ...commandFaults(page), ...linkFaults(page, pages)];
}

it.each(pages)('$path has sound manifests, commands and links', async (page) => {
  expect(await faultsOf(page)).toEqual([]);
});

it('keeps the code of the guides within 80 columns', () => {
  const guides = pages.filter(({ path }) => path.startsWith('docs/guides/'));
  const lines = guides.flatMap(({ blocks }) => blocks).flatMap(({ text }) => text.split('\n'));
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

describe('the check', () => {
  const block = (language: string, text: string) =>
    `1. Step\n\n${`~~~${language}\n${text}\n~~~`.replace(/^/gm, '   ')}`;
  const helmRelease = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease';

  it.each([
    { source: block('yaml', 'kind: RebootPolicy\nspec: { maxUnavailabel: 1 }'), fault: 'maxUnavailabel' },
    { source: block('yaml', 'spec: { schedule: { timeZone: Mars } }'), fault: 'not a time zone' },
    { source: block('yaml', 'retrycount: many'), fault: 'fits nowhere' },
    { source: block('yaml', 'agent: { rebootMethod: kexec }'), fault: 'agent.rebootMethod' },
    { source: block('yaml', `${helmRelease}\nspec: { values: { agnet: {} } }`), fault: 'agnet' },
    { source: block('yaml', 'apiVersion: example.com/v1\nkind: Widget'), fault: 'unknown kind' },
    { source: block('yaml', 'kind: RebootPolicy\nmetadata: { name: probe }'), fault: 'should be refused' },
    { source: block('yaml', '- one'), fault: 'unknown format' },
    { source: block('yaml', 'a: ['), fault: 'the block:' },
    { source: block('', 'kind: RebootPolicy'), fault: 'unknown language' },
    { source: block('sh', "cat >a.yaml <<'END'\nkind: HealthPolicy\nspec: { dry: 1 }\nEND"), fault: 'spec.dry' },
    { source: block('sh', 'helm install rekindle . \\\n --set agent.enable=true'), fault: '"enable"' },
    { source: block('sh', 'true && rekindle stauts > file # why'), fault: "unknown command 'stauts'" },
    { source: block('sh', 'rekindle reboot a \\\n  --timeout soon | less'), fault: "'soon' is invalid" },
    { source: block('console', '$ kubectl rekindle explain\nrekindle says'), fault: 'missing required argument' },
    { source: 'Run `rekindle fence now --soon`.', fault: "unknown option '--soon'" },
    { source: 'See [this](nowhere.md).', fault: 'no file docs/nowhere.md' },
    { source: 'See [this](../README.md#nowhere).', fault: 'no heading #nowhere' },
  ])('finds $fault', async ({ source, fault }) => {
    expect(await faultsOf(await parsePage('docs/new.md', source))).toEqual([expect.stringContaining(fault)]);
  });
});
