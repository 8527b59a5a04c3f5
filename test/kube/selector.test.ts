import { expect, test } from 'vitest';
import { matches, parseSelector } from '../../src/lib/kube/selector.ts';

const labels = { app: 'web', 'example.com/tier': '2', empty: '' };

test.each([
  ['app=web, example.com/tier == 2', true],
  ['app in (db, web),!gone,empty', true],
  ['gone!=x,gone notin (x),empty=', true],
  ['example.com/tier>1', true],
  ['app notin (web)', false],
  ['constructor', false],
  ['app=web,example.com/tier<2', false],
])('%s matches: %s', (text, expected) =>
  expect(matches(parseSelector(text), labels)).toBe(expected),
);

test.each(['app in (', 'a b', '=x', 'a=b,', 'a>x', 'a=b=c'])('"%s" is malformed', (text) =>
  expect(parseSelector(text)).toBeUndefined(),
);
