// The parts of the benchmark that are about time passing: watching, replaying and simulating.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cpu, hpaOf } from '../test/support/objects.js';
import { seeded, times } from '../test/support/random.js';
import { PLUGIN, succeed, tempFile } from '../test/support/run.js';
import { baseline } from './baseline.js';
import { check, compare, usageOf } from './measure.js';

const SYNC = 15_000;
const DAY = 86_400_000;

/** Every pod's sample changes before every poll, and the real controller rewrites the statuses. */
export async function watchFleet(plane, env) {
  const { int } = seeded(1);
  const jitter = () => {
    for (const sample of [...plane.adapter.samples.values()].flatMap((byName) => [
      ...byName.values(),
    ])) {
      sample.timestamp = new Date().toISOString();
      sample.containers[0].usage = { cpu: `${int(46, 54)}m` };
    }
  };
  const churn = setInterval(jitter, SYNC);
  plane.startController();
  const child = spawn(PLUGIN, ['watch', '-A'], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  await sleep(2 * SYNC);
  const before = usageOf(child.pid);
  await sleep(6 * SYNC);
  const after = usageOf(child.pid);
  child.kill('SIGINT');
  clearInterval(churn);
  await Promise.all([once(child, 'exit'), plane.stopController()]);
  check(
    'watching 1,000 HPAs, % of one core',
    ((after.cpuSeconds - before.cpuSeconds) * 1000 * 100) / (6 * SYNC),
    10,
  );
  check('watching 1,000 HPAs, MB', after.megabytes, 300);
}

/** A real recording of one namespace, continued with a sample for every pod at every sync. */
function continued(seed, hours) {
  const file = tempFile(`${hours}h.jsonl`, seed);
  const entries = seed
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const samples = entries.filter(({ collection }) => collection === 'podMetrics');
  const { int } = seeded(2);
  for (let step = 1; step <= (hours * 3_600_000) / SYNC; step++) {
    const time = new Date(Date.parse(entries.at(-1).time) + step * SYNC).toISOString();
    const puts = samples.map(({ item, ...entry }) => ({
      ...entry,
      time,
      item: {
        ...item,
        timestamp: time,
        containers: [{ name: 'app', usage: { cpu: `${int(46, 54)}m` } }],
      },
    }));
    appendFileSync(
      file,
      [...puts, { time, op: 'decide' }].map((entry) => `${JSON.stringify(entry)}\n`).join(''),
    );
  }
  return file;
}

export async function replayDay(plane, env) {
  const recording = tempFile('seed.jsonl', '');
  await succeed(plane.plugin(['watch', '-n', 'team-0', '--for=3s', '--record', recording]));
  const seed = readFileSync(recording, 'utf8');
  const replays = [6, 24].map((hours) => [
    `watch -f, ${hours} hours of 20 HPAs`,
    [PLUGIN, 'watch', '-f', continued(seed, hours)],
  ]);
  const [short, long] = await compare(Object.fromEntries(replays), env, 1);
  check('replay, peak memory of 24 hours over 6', long.megabytes / short.megabytes, 1.15);
}

/** A daily wave with noise, a new value at every sync, that keeps about that many pods busy. */
function simulation(days, pods) {
  const hpa = tempFile('hpa.json', hpaOf({ name: 'web', max: 2 * pods, metrics: [cpu(50)] }));
  const { int } = seeded(3);
  const rows = times((days * DAY) / SYNC, (step) => {
    const wave = Math.round(2500 + 700 * Math.sin((2 * Math.PI * step * SYNC) / DAY));
    return `${1767225600 + step * 15},${((wave + int(-150, 150)) * pods) / 50}m`;
  });
  const load = tempFile('load.csv', `time,cpu\n${rows.join('\n')}`);
  return [
    'simulate',
    '-f',
    hpa,
    '--load',
    load,
    '--requests=cpu=100m',
    `--replicas=${pods}`,
    '--target=55',
  ];
}

export async function simulateMonth(env) {
  const month = simulation(30, 50);
  const [before, few, many] = await compare(
    {
      'simulate at dc80cf7, 30 days of 50 pods': [baseline(), ...month],
      'simulate, 30 days of 50 pods': [PLUGIN, ...month],
      'simulate, 30 days of 5,000 pods': [PLUGIN, ...simulation(30, 5000)],
    },
    env,
    5,
  );
  check('30 days, times dc80cf7', few.milliseconds / before.milliseconds, 1 / 5);
  check('30 days, MB', few.megabytes, 300);
  check('5,000 pods, times 50', many.milliseconds / few.milliseconds, 1.5);

  const year = [PLUGIN, ...simulation(300, 50)];
  const [text, json] = await compare(
    { 'simulate, 300 days': year, 'simulate -o json, 300 days': [...year, '-o=json'] },
    env,
    1,
  );
  check('300 days, times 30', text.milliseconds / few.milliseconds, 12);
  check('300 days as JSON, MB', json.megabytes, 500);
}
