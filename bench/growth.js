// How the cost grows with the input, in cpu seconds and as ratios within one run.
import { PLUGIN, tempDirectory, tempFile } from '../test/support/run.js';
import { serveObjects } from './list-server.js';
import { check, cpuOf } from './measure.js';
import { SHAPES } from './shapes.js';

const COMMANDS = ['explain', 'conflicts', 'snapshot'];
const TENFOLD_LIMIT = 12;

const listFile = (items) =>
  tempFile('list.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

/** The cost of each command on one input, by "explain, files" and the like. */
async function costsOf(sources) {
  const env = { PATH: process.env.PATH, HOME: tempDirectory() };
  const costs = new Map();
  for (const [source, flags] of Object.entries(sources)) {
    for (const command of COMMANDS)
      costs.set(`${command}, ${source}`, await cpuOf([PLUGIN, command, '-A', ...flags], env));
  }
  return costs;
}

const measured = new Map();

async function costsOfShape(name, size) {
  const key = `${name} ${size}`;
  if (measured.has(key)) return measured.get(key);
  const objects = SHAPES[name].objects(size);
  const server = SHAPES[name].filesOnly ? undefined : await serveObjects(objects);
  const live = server && { live: ['--server', server.address] };
  measured.set(key, await costsOf({ files: ['-f', listFile(objects)], ...live }));
  server?.close();
  return measured.get(key);
}

/** Prints every ratio, and checks the worst. */
function compareCosts(what, base, other, limit) {
  const ratios = [...other].map(([run, { seconds }]) => {
    const before = base.get(run).seconds;
    const ratio = seconds / before;
    console.log(
      `  ${run.padEnd(18)} ${before.toFixed(2)} s to ${seconds.toFixed(2)} s, times ${ratio.toFixed(1)}`,
    );
    return ratio;
  });
  check(what, Math.max(...ratios), limit);
}

async function tenfold(name) {
  const { small } = SHAPES[name];
  const [base, large] = [await costsOfShape(name, small), await costsOfShape(name, 10 * small)];
  compareCosts(`${name}, cpu of ${10 * small} over ${small}`, base, large, TENFOLD_LIMIT);
  const growths = [...large].map(([run, { bytes }]) => bytes / base.get(run).bytes);
  check(`${name}, output of ${10 * small} over ${small}`, Math.max(...growths), TENFOLD_LIMIT);
}

async function againstLabels(name, size, limit) {
  const [base, other] = [await costsOfShape('labels', size), await costsOfShape(name, size)];
  compareCosts(`${name}, cpu over labels at ${size}`, base, other, limit);
}

/** The lines follow one HPA in JSON. The comment after them makes the file a stream of YAML. */
async function blankLines() {
  const [hpa] = SHAPES.labels.objects(1);
  const costsAt = (lines) =>
    costsOf({
      files: ['-f', tempFile('blank.yaml', `${JSON.stringify(hpa)}${'\n'.repeat(lines)}# end\n`)],
    });
  const [base, large] = [await costsAt(10_000), await costsAt(100_000)];
  compareCosts('blank-lines, cpu of 100 kB over 10 kB', base, large, TENFOLD_LIMIT);
}

/** Runs the shapes that are named among `words`, or all of them. */
export async function growth(words) {
  const all = [...Object.keys(SHAPES), 'blank-lines'];
  const named = all.filter((name) => words.includes(name));
  for (const name of named.length > 0 ? named : all) {
    await (name === 'blank-lines' ? blankLines() : tenfold(name));
    if (name === 'overlap') await againstLabels(name, 100, 4);
    if (name === 'in' || name === 'exists') await againstLabels(name, 3000, 2);
  }
}
