import { split } from 'shlex';
import type { Block } from './pages.js';

const HERE_DOCUMENT = /^(.*?)<<-? *(['"]?)(\w+)\2(.*)\n([^]*?)^\t*\3$/gm;
const TOKEN = /#.*|\d?[<>]+&? *[^\s|;&)]+|[\n|;&()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s|;&()<>'"\\])+/g;
const BEFORE_A_COMMAND = /^(\w+=|(if|then|do|while|until|sudo|watch|exec|time|!)$)/;

/** What a person would type of this block. */
function scriptOf({ language, text }: Block): string {
  const joined = text.replaceAll('\\\n', ' ');
  if (language === 'console') return (joined.match(/(?<=^\$ ).*/gm) ?? []).join('\n');
  return language === 'sh' ? joined : '';
}

/** Each is YAML, unless it is written to a file with another extension. */
export function hereDocuments(block: Block): Block[] {
  const script = block.language === 'console' ? block.text : scriptOf(block);
  return [...script.matchAll(HERE_DOCUMENT)].map(([, before = '', , , after = '', text = '']) => {
    const [, extension = 'yaml'] = /> *\S+\.(\w+)/.exec(before + after) ?? [];
    return { where: block.where, language: extension.replace(/^yml$/, 'yaml'), text };
  });
}

/** The words of each simple command, without comments and redirections. Variables stay as they are written. */
export function commandsOf(block: Block): string[][] {
  const commands: string[][] = [[]];
  for (const token of scriptOf(block).replace(HERE_DOCUMENT, '$1$4').match(TOKEN) ?? []) {
    const words = commands.at(-1) ?? [];
    if (/^[\n|;&()]$/.test(token)) commands.push([]);
    else if (/^(#|\d?[<>])/.test(token) || (words.length === 0 && BEFORE_A_COMMAND.test(token))) continue;
    else words.push(...split(token));
  }
  return commands.filter((words) => words.length > 0);
}
