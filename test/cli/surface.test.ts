import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.ts';
import { plugin, run, succeed } from '../support/run.js';

// Released programs depend on every line of this file. Add to it; never remove or change a line.
test('the commands and flags are the checked-in ones', () => {
  const surface = Object.entries(COMMANDS).flatMap(([name, { id, flags }]) => [
    `${name} (id ${id})`,
    ...Object.entries(flags).map(
      ([flag, { char, type }]) =>
        `${name} --${flag}${char ? ` -${char}` : ''}${type === 'option' ? ' VALUE' : ''}`,
    ),
  ]);
  expect(surface.sort()).toEqual(
    readFileSync('test/fixtures/surface.txt', 'utf8').trim().split('\n'),
  );
});

test('the shipped schema is the one that the types give', async () => {
  expect(await succeed(run(process.execPath, ['scripts/schema.js', '--print']))).toBe(
    readFileSync('schema/output.schema.json', 'utf8'),
  );
});

test.each(Object.keys(COMMANDS))(
  'help for %s reads "kubectl hpa", has examples and fits 80 columns',
  async (name) => {
    const help = await succeed(plugin([name, '-h']));
    expect(help).toMatch(
      new RegExp(`USAGE\\n  \\$ kubectl hpa ${name} [^]*EXAMPLES[^]*kubectl hpa ${name}`),
    );
    expect(
      `${help}${await succeed(plugin([]))}`.split('\n').filter((line) => line.length > 80),
    ).toEqual([]);
  },
);

test('a mistyped command is wrong usage, with a suggestion', async () => {
  expect(await plugin(['explian'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('kubectl hpa explain'),
  });
});
