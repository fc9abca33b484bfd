import { readdirSync, readFileSync } from 'node:fs';
import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';
import { projectPath } from '../../src/lab/project.js';

/** As much of Markdown's syntax tree as we read. */
interface Markdown {
  readonly type: string;
  readonly value?: string;
  readonly lang?: string | null;
  readonly url?: string;
  readonly position: { readonly start: { readonly line: number } };
  readonly children?: readonly Markdown[];
}

interface Excerpt {
  /** Such as `docs/health.md:6`. */
  readonly where: string;
  readonly text: string;
}

export interface Block extends Excerpt {
  readonly language: string;
}

export interface Page {
  readonly path: string;
  readonly anchors: readonly string[];
  readonly links: readonly Excerpt[];
  readonly blocks: readonly Block[];
  /** The code within sentences and tables. */
  readonly spans: readonly Excerpt[];
}

/** As GitHub makes it. */
export function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');
}

function descendants(node: Markdown): Markdown[] {
  return [node, ...(node.children ?? []).flatMap(descendants)];
}

function anchorsOf(headings: readonly Markdown[]): string[] {
  const words = (heading: Markdown): string[] => descendants(heading).map(({ value = '' }) => value);
  return headings
    .map((heading) => anchorOf(words(heading).join('')))
    .map((anchor, index, all) => {
      const repeats = all.slice(0, index).filter((each) => each === anchor).length;
      return repeats > 0 ? `${anchor}-${repeats}` : anchor;
    });
}

export async function parsePage(path: string, source: string): Promise<Page> {
  const nodes = descendants((await parsers.markdown.parse(source, {} as ParserOptions)) as Markdown);
  const all = (...types: string[]): Markdown[] => nodes.filter(({ type }) => types.includes(type));
  const excerpt = ({ position, url, value }: Markdown): Excerpt => ({
    where: `${path}:${position.start.line}`,
    text: url ?? value ?? '',
  });
  return {
    path,
    anchors: anchorsOf(all('heading')),
    links: all('link', 'image', 'definition').map(excerpt),
    blocks: all('code').map((node) => ({ ...excerpt(node), language: node.lang ?? '' })),
    spans: all('inlineCode').map(excerpt),
  };
}

/** Every Markdown file of the project. */
export function readPages(): Promise<Page[]> {
  const below = (folder: string): string[] =>
    readdirSync(projectPath(folder), { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`);
  const paths = [...readdirSync(projectPath()), ...['docs', 'charts', 'config'].flatMap(below)];
  return Promise.all(
    paths
      .filter((path) => path.endsWith('.md'))
      .map((path) => parsePage(path, readFileSync(projectPath(path), 'utf8'))),
  );
}
