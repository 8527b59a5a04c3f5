// Keeps the docs true. `npm run docs` writes the generated parts again.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { COMMANDS } from '../src/commands/index.ts';
import { plugin, succeed } from './support/run.js';

const PAGES = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
const read = (file) => readFileSync(file, 'utf8');

function flagTable() {
  const rows = new Map();
  for (const [command, { flags }] of Object.entries(COMMANDS)) {
    for (const [name, { char, type, helpValue, summary }] of Object.entries(flags)) {
      const spelled =
        `${char ? `-${char}, ` : ''}--${name}${type === 'option' ? ` ${helpValue}` : ''}`.replaceAll(
          '|',
          '\\|',
        );
      const row = `| \`${spelled}\` | ${summary} |`;
      rows.set(row, [...(rows.get(row) ?? []), command]);
    }
  }
  const all = Object.keys(COMMANDS).length;
  const sorted = [...rows].sort(
    ([, a], [, b]) => Number(a.length === all) - Number(b.length === all),
  );
  return [
    '| Flag | Meaning (default) | Commands |',
    '|---|---|---|',
    ...sorted.map(
      ([row, commands]) => `${row} ${commands.length === all ? 'all' : commands.join(', ')} |`,
    ),
  ].join('\n');
}

test.each(PAGES)("%s has today's output and flags, and its links lead somewhere", async (page) => {
  let text = read(page).replace(
    /(<!-- flags -->)[^]*(<!-- \/flags -->)/,
    (_, open, close) => `${open}\n\n${flagTable()}\n\n${close}`,
  );
  for (const [block, command] of text.matchAll(
    /```console\n\$ kubectl hpa ((?:.*\\\n)*.*)\n[^]*?```/g,
  )) {
    const output = await succeed(plugin(command.split(/[\s\\]+/), { env: { TZ: 'UTC' } }));
    expect(output.split('\n').filter((line) => line.length > 80)).toEqual([]);
    text = text.replace(block, () => `\`\`\`console\n$ kubectl hpa ${command}\n${output}\`\`\``);
  }
  await expect(
    await format(text, { ...(await resolveConfig(page)), parser: 'markdown' }),
  ).toMatchFileSnapshot(path.resolve(page));
  const links = [...text.matchAll(/\]\(([^)#]+)/g)].map(([, link]) =>
    path.join(path.dirname(page), link),
  );
  expect(links.filter((link) => !existsSync(link))).toEqual([]);
});

test.each([
  ['Reason', 'docs/reasons.md'],
  ['FindingCode', 'docs/findings.md'],
])('every %s has a row in %s', (type, page) => {
  const { definitions } = JSON.parse(read('schema/output.schema.json'));
  const codesIn = (node) =>
    node.$ref
      ? codesIn(definitions[node.$ref.split('/').at(-1)])
      : (node.enum ?? node.anyOf?.flatMap(codesIn) ?? [node.const]);
  const documented = [...read(page).matchAll(/^\| `(\w+)`/gm)].map(([, code]) => code);
  expect(documented.sort()).toEqual(codesIn(definitions[type]).sort());
});
