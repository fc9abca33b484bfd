import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

// Not an ESLint rule: its cache would keep the verdict on a file after another file had opened or closed the circle.

/** Imports of types count. An `import()` does not: that is how a command loads its action. */
function importsOf(file: string): string[] {
  const { statements } = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);
  return statements.flatMap((statement) => {
    const from =
      ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement) ? statement.moduleSpecifier : undefined;
    return from && ts.isStringLiteral(from) && from.text.startsWith('.')
      ? join(dirname(file), from.text.replace(/\.js$/, '.ts'))
      : [];
  });
}

function circlesIn(graph: ReadonlyMap<string, readonly string[]>): string[][] {
  const circles: string[][] = [];
  const visited = new Set<string>();
  const visit = (file: string, path: readonly string[]): void => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of new Set(graph.get(file))) visit(next, [...path, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return circles;
}

const files = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .filter((file) => file.endsWith('.ts'))
  .sort();
const circles = circlesIn(new Map(files.map((file) => [file, importsOf(file)])));
for (const circle of circles) console.error(`error: these files import each other:\n  ${circle.join('\n  ')}`);
if (circles.length > 0) {
  console.error('Move what they share to a file of its own.');
  process.exitCode = 1;
}
