const COLUMNS = 80;
const [CHARACTER, LINE, MARGIN] = [8.4, 20, 18];
const STYLES: Readonly<Record<string, string>> = {
  1: 'fill="#ffffff" font-weight="bold"',
  2: 'fill="#8b949e"',
  31: 'fill="#ff7b72"',
  32: 'fill="#7ee787"',
  33: 'fill="#e3b341"',
  36: 'fill="#76e3ea"',
};

const escape = (text: string): string => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Each word is placed by its column, so that the tables line up in whatever font the viewer has. */
function words(line: string): string {
  let column = 0;
  const runs = `0m${line}`.split('\x1b[').flatMap((run) => {
    const [, code = '', text = ''] = /^(\d+)m(.*)$/.exec(run) ?? [];
    const start = column;
    column += text.length;
    return [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => {
      const x = `x="${(MARGIN + (start + index) * CHARACTER).toFixed(1)}"`;
      return `<tspan ${[x, STYLES[code] ?? []].flat().join(' ')}>${escape(word)}</tspan>`;
    });
  });
  return runs.join(' ');
}

/** A picture of what a terminal of 80 columns shows of this output. */
export function terminalSvg(title: string, output: string): string {
  const lines = output.trimEnd().split(/\r?\n/);
  const [width, height] = [COLUMNS * CHARACTER + 2 * MARGIN, lines.length * LINE + 2 * MARGIN];
  const font = 'font-family="ui-monospace, Menlo, DejaVu Sans Mono, Consolas, monospace" font-size="14"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${escape(title)}</title>`,
    '<rect width="100%" height="100%" rx="8" fill="#161b22"/>',
    `<g ${font} fill="#d1d7e0">`,
    ...lines.flatMap((line, row) => (line ? `<text y="${MARGIN + 15 + row * LINE}">${words(line)}</text>` : [])),
    '</g>',
    '</svg>\n',
  ].join('\n');
}
