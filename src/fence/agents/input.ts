/** What an agent reads on standard input. The action is last, because the last of two wins. */
export function agentInput(options: Readonly<Record<string, string>>, action: string): string {
  const lines = [...Object.entries(options), ['action', action] as const].map(([name, value]) => {
    if (/[\n\r\0]/.test(name + value)) throw new Error('an option with a line break was about to reach a fence agent');
    // Agents strip white space and one pair of quotes. Those written in C strip no quotes, so only quote where needed.
    return /^["\s]|["\s]$/.test(value) ? `${name}="${value}"\n` : `${name}=${value}\n`;
  });
  return lines.join('');
}
