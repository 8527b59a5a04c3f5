// node bench/tune-savings.js DIRECTORY. docs/tune.md has the method and the figures.
// Each CSV there has the columns time (epoch seconds) and cpu (the workload's demand in cores).
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { cpu, hpaOf } from '../test/support/objects.js';
import { plugin, succeed, tempFile } from '../test/support/run.js';
import { check } from './measure.js';

const CONDITIONS = ['--requests=cpu=1', '--startup=60s', '--metrics-lag=0s', '--capacity=1'];
const SYNC_SECONDS = 15;

const [directory] = process.argv.slice(2);
if (!directory) {
  console.error('Usage: node bench/tune-savings.js DIRECTORY');
  process.exit(2);
}

const hpaWith = (target, min = 2, max = 100) =>
  hpaOf({ name: 'web', min, max, metrics: [cpu(target)] });

async function ask(command, hpa, rows, ...flags) {
  const load = tempFile('load.csv', ['time,cpu', ...rows.map((row) => row.join(','))].join('\n'));
  const input = ['-f', tempFile('hpa.json', hpa), '--load', load, ...CONDITIONS, ...flags];
  return JSON.parse(await succeed(plugin([command, ...input, '-o=json']))).items[0];
}

/** Every spec starts from the count that today's target needs for the first value. */
async function simulated(hpa, rows, target) {
  const replicas = Math.min(100, Math.max(2, Math.ceil((rows[0][1] * 100) / target)));
  const item = await ask('simulate', hpa, rows, `--replicas=${replicas}`);
  return { ...item, overloaded: (100 * item.secondsOverloaded) / (rows.at(-1)[0] - rows[0][0]) };
}

const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** Crane's recommender with its defaults. A pod's usage is taken from today's spec on the same rows. */
async function craneSpec(rows, target) {
  const { steps } = await simulated(hpaWith(target), rows, target);
  const perPod = rows.flatMap(([time, cores]) => {
    const step = steps[Math.floor((time - rows[0][0]) / SYNC_SECONDS)];
    return step ? cores / step.readyReplicas : [];
  });
  const total = percentile(
    rows.map(([, cores]) => cores),
    0.95,
  );
  const percent = Math.min(75, Math.max(30, Math.round(115 * percentile(perPod, 0.99))));
  const min = Math.max(1, Math.ceil(total / 0.5));
  return hpaWith(percent, min, Math.max(min, Math.ceil((3 * total * 100) / percent)));
}

async function measure(file, target) {
  const [, ...lines] = readFileSync(path.join(directory, file), 'utf8').trim().split('\n');
  const rows = lines.map((line) => line.split(',').map(Number));
  const cut = Math.floor((rows.length * 2) / 3);
  const [earlier, later] = [rows.slice(0, cut), rows.slice(cut)];
  const hpa = hpaWith(target);
  const { verdict, recommended } = await ask('tune', hpa, earlier);
  const today = await simulated(hpa, later, target);
  const beside = async (other) => {
    const { podHours, overloaded } = await simulated(other, later, target);
    const isWorse = overloaded > 1.25 * today.overloaded + 0.15;
    return { cost: podHours / today.podHours, overloaded, isWorse };
  };
  const tune = await beside({ ...hpa, spec: recommended?.spec ?? hpa.spec });
  const crane = await beside(await craneSpec(earlier, target));
  const percent = ({ overloaded }) => `${overloaded.toFixed(2)}%`;
  const cells = [tune, crane].flatMap((each) => [each.cost.toFixed(2), percent(each)]);
  console.log(
    `| ${[path.parse(file).name, `${target}%`, percent(today), verdict, ...cells].join(' | ')} |`,
  );
  return { tune, crane };
}

console.log(
  '| Load | Target | Overloaded today | Verdict | Pod-hours | Overloaded | Crane: pod-hours | Overloaded |',
);
console.log(`|${' --- |'.repeat(8)}`);
const results = [];
for (const file of readdirSync(directory)
  .filter((name) => name.endsWith('.csv'))
  .sort())
  for (const target of [50, 70]) results.push(await measure(file, target));

const mean = (who) =>
  Math.exp(results.reduce((sum, each) => sum + Math.log(each[who].cost), 0) / results.length);
const worse = (who) => results.filter((each) => each[who].isWorse).length;
console.log(
  `\nCrane: geometric mean ${mean('crane').toFixed(2)}, ${worse('crane')} more overloaded`,
);
check("geometric mean of pod-hours, times today's", mean('tune'), 0.8);
check("cases overloaded more than 1.25 times today's share plus 0.15 points", worse('tune'), 0);
