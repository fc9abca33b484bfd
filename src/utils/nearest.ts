function bare(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The known name that a mistyped one most likely stands for, if any is close. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const word = bare(typed);
  const limit = Math.min(4, Math.floor(word.length / 3));
  return known
    .filter((name) => Math.abs(bare(name).length - word.length) <= limit)
    .map((name) => ({ name, distance: editDistance(word, bare(name)) }))
    .filter(({ distance }) => distance <= limit)
    .sort((a, b) => a.distance - b.distance)[0]?.name;
}
