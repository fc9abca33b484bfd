export interface BarGroup {
  readonly title: string;
  /** In milliseconds, one for each series. */
  readonly values: readonly (number | undefined)[];
}

const COLOURS = ['#8c959f', '#d1541c', '#d0d7de'];
const [WIDTH, MARGIN, LABEL_WIDTH, LONGEST_BAR, ROW] = [720, 16, 72, 560, 20];

/** Horizontal bars on one scale, as SVG. */
export function barChart(title: string, series: readonly string[], groups: readonly BarGroup[]): string {
  const longest = Math.max(...groups.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const parts: string[] = [];
  let y = MARGIN + ROW / 2;
  const text = (x: number, words: string, weight = 'normal'): number =>
    parts.push(`<text x="${x.toFixed(0)}" y="${y}" font-weight="${weight}">${words}</text>`);
  text(MARGIN, title, 'bold');
  for (const group of groups) {
    y += ROW * 1.5;
    text(MARGIN, group.title, 'bold');
    for (const [index, value] of group.values.entries()) {
      if (value === undefined) continue;
      const [x, length] = [MARGIN + LABEL_WIDTH, (value / longest) * LONGEST_BAR];
      y += ROW;
      text(MARGIN, series[index] ?? '');
      parts.push(
        `<rect x="${x}" y="${y - 12}" width="${length.toFixed(1)}" height="15" fill="${COLOURS[index] ?? ''}"/>`,
      );
      text(x + length + 6, (value / 1000).toFixed(1));
    }
  }
  const size = `width="${WIDTH}" height="${y + MARGIN}"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1f2328">`;
  return [head, `<rect ${size} fill="#fff"/>`, ...parts, '</svg>\n'].join('\n');
}
