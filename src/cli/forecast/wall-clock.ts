/** `Mon 5 Jan 22:00`. */
export function wallClock(timeZone: string): (timestamp: string) => string {
  const fields = { weekday: 'short', day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' } as const;
  const format = new Intl.DateTimeFormat('en-US', { ...fields, hourCycle: 'h23', timeZone });
  return (timestamp) => {
    const parts = new Map(format.formatToParts(Date.parse(timestamp)).map(({ type, value }) => [type, value]));
    const [weekday, day, month, ...time] = (['weekday', 'day', 'month', 'hour', 'minute'] as const).map((type) =>
      parts.get(type),
    );
    return [weekday, day, month, time.join(':')].join(' ');
  };
}
