import { RE2JS } from 're2js';

// Glob libraries compile to backtracking expressions, which a node could stall the controller with by naming a file.

const TOKEN = /\/\*\*(?=\/|$)|^\*\*\/|\*+|\[[!^]?[^\]]+\]|[^]/gu;

function literal(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

function characterClass(token: string): string {
  const [, negated, members = ''] = /^\[([!^]?)([^]+)\]$/.exec(token) ?? [];
  return `[${negated ? '^/' : ''}${members.split('-').map(literal).join('-')}]`;
}

function translate(token: string, inBraces: boolean): string {
  if (token === '/**') return '(?:/.*)?';
  if (token === '**/') return '(?:.*/)?';
  if (token.startsWith('*')) return '[^/]*';
  if (token === '?') return '[^/]';
  if (token === '{') return '(?:';
  if (token === '}') return ')';
  if (token === ',' && inBraces) return '|';
  if (token === '[') throw new Error('a [ is never closed');
  return token.startsWith('[') ? characterClass(token) : literal(token);
}

function expression(glob: string): string {
  if (glob === '**') return '.*';
  let depth = 0;
  let source = '';
  for (const [token] of glob.matchAll(TOKEN)) {
    depth += Number(token === '{') - Number(token === '}');
    if (depth < 0) throw new Error('a } has no {');
    source += translate(token, depth > 0);
  }
  if (depth > 0) throw new Error('a { is never closed');
  return source;
}

/** Whether it has a `**` that does not stand alone between slashes, and so matches no more than `*` does. */
export function hasStrayDoubleStar(glob: string): boolean {
  return glob !== '**' && [...glob.matchAll(TOKEN)].some(([token]) => /^\*{2,}$/.test(token));
}

/**
 * Whether a whole name matches one of the globs, in linear time. They know `*`, `**`, `?`, `[a-z]` and `{a,b}`, and
 * hidden files are like any other. Throws if one is malformed.
 */
export function globMatcher(globs: readonly string[]): (name: string) => boolean {
  if (globs.length === 0) return () => false;
  const source = globs.map((glob) => `(?:${expression(glob)})`).join('|');
  try {
    const compiled = RE2JS.compile(source, RE2JS.DOTALL);
    return (name) => compiled.testExact(name);
  } catch (cause) {
    throw new Error('a range in [ ] runs backwards, or { } are nested too deeply', { cause });
  }
}
