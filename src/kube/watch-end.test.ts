import { expect, it } from '@jest/globals';
import { isRoutineEnd } from './watch-end.js';

const end = (lasted: number, idle: number, broke = false) => ({ broke, lastedMs: lasted * 1000, idleMs: idle * 1000 });

it.each([
  { name: "the server's time-out", now: end(1800, 2), want: true },
  { name: 'a server that shuts down', now: end(2000, 30), want: false },
  { name: 'an early end', now: end(600, 2), want: false },
  { name: 'a break just after an event', now: end(2000, 2, true), before: end(2000, 2, true), want: false },
  { name: 'a watch that never had anything to send', now: end(75, 75), want: true },
  { name: 'the same, in a process that was frozen', now: end(200, 200), want: false },
  { name: 'bookmarks that stop', now: end(135, 75), before: end(135, 75), want: false },
  { name: 'the first cut of an idle connection', now: end(50, 50, true), want: false },
  { name: 'the next such cut', now: end(90, 50.2, true), before: end(50, 50, true), want: true },
  { name: 'a break between such cuts', now: end(30, 30, true), before: end(50, 50, true), want: false },
])('$name: $want', ({ now, before, want }) => {
  expect(isRoutineEnd(now, before)).toBe(want);
});
