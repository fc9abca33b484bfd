export interface Bar {
  readonly label: string;
  readonly colour: string;
  readonly ms: number;
  /** It follows the figure. */
  readonly note?: string;
}

interface BarGroup {
  readonly title: string;
  readonly bars: readonly Bar[];
}

const [WIDTH, MARGIN, LABEL_WIDTH, LONGEST_BAR, ROW] = [720, 16, 72, 440, 20];

/** Horizontal bars on one scale, as SVG. */
export function barChart(title: string, groups: readonly BarGroup[]): string {
  const longest = Math.max(...groups.flatMap(({ bars }) => bars.map(({ ms }) => ms)));
  const parts: string[] = [];
  let y = MARGIN + ROW / 2;
  const text = (x: number, words: string, weight = 'normal'): number =>
    parts.push(`<text x="${x.toFixed(0)}" y="${y}" font-weight="${weight}">${words}</text>`);
  text(MARGIN, title, 'bold');
  for (const group of groups) {
    y += ROW * 1.5;
    text(MARGIN, group.title, 'bold');
    for (const { label, colour, ms, note } of group.bars) {
      const [x, length] = [MARGIN + LABEL_WIDTH, (ms / longest) * LONGEST_BAR];
      y += ROW;
      text(MARGIN, label);
      parts.push(`<rect x="${x}" y="${y - 12}" width="${length.toFixed(1)}" height="15" fill="${colour}"/>`);
      text(x + length + 6, [(ms / 1000).toFixed(1), note].filter(Boolean).join(', '));
    }
  }
  const size = `width="${WIDTH}" height="${y + MARGIN}"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1f2328">`;
  return [head, `<rect ${size} fill="#fff"/>`, ...parts, '</svg>\n'].join('\n');
}
