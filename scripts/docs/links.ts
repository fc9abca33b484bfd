import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectPath } from '../../src/lab/project.js';
import type { Page } from './pages.js';

/** The relative links of the page that lead nowhere. */
export function linkFaults(page: Page, pages: readonly Page[]): string[] {
  return page.links.flatMap(({ where, text }) => {
    if (/^[a-z]+:/.test(text)) return [];
    const [file, anchor] = decodeURI(text).split('#');
    const path = file ? join(dirname(page.path), file) : page.path;
    const target = pages.find((each) => each.path === path);
    if (!target && !existsSync(projectPath(path))) return `${where}: there is no file ${path}`;
    return anchor === undefined || target?.anchors.includes(anchor)
      ? []
      : `${where}: ${path} has no heading #${anchor}`;
  });
}
