/** kubectl takes `--kubeconfig` and `--context` before the command too. This moves them behind it. */
export function moveLeadingFlags(args: readonly string[]): string[] {
  let count = 0;
  for (let match; (match = /^--(?:kubeconfig|context)(=|$)/.exec(args[count] ?? ''));) count += match[1] ? 1 : 2;
  const rest = args.slice(count);
  const firstFlag = rest.findIndex((word) => /^-./.test(word));
  // Before the other flags, so that none of them takes a moved one as its value, and a later one still wins.
  return rest.toSpliced(firstFlag < 0 ? rest.length : firstFlag, 0, ...args.slice(0, count));
}
