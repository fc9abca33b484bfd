/** Each state of a terminal that shows this output, with what has scrolled away. It knows only the codes of `Screen`. */
export function frames(output: string): string[][] {
  let lines: string[] = [];
  const plain = output.replaceAll('\x1b[?7l', '').replaceAll('\x1b[?7h', '');
  return plain.split('\r\x1b[').map((part, index) => {
    const [erased = '0', text = part] = index > 0 ? part.split('A\x1b[J') : [];
    lines = [...lines.slice(0, lines.length - Number(erased)), ...text.split('\r\n').slice(0, -1)];
    return lines;
  });
}
