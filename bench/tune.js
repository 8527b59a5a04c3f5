// How fast tune is: one HPA beside the first release's simulate, and a fleet on every core.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { cpu } from '../test/support/objects.js';
import { times } from '../test/support/random.js';
import { listFile, PLUGIN } from '../test/support/run.js';
import { loadFile, service, wave } from '../test/support/tuning.js';
import { baseline } from './baseline.js';
import { check, compare, cpuOf } from './measure.js';

/** Two weeks of a daily wave, with noise on every value. `step` is in seconds. */
const fortnight = (shape, step) => loadFile({ cpu: wave(shape) }, { days: 14, step });

/** In cores. The old simulate is quickest on few pods, and a search slowest on many values. */
const LOADS = [
  ['20 to 60 pods by 15s', { low: 10, high: 30, noise: 6 }, 15],
  ['20 to 60 pods by 60s', { low: 10, high: 30, noise: 6 }, 60],
  ['2 to 8 noisy pods by 60s', { low: 1, high: 4, noise: 15 }, 60],
];

export async function tuneOne(env) {
  const hpa = listFile(service());
  for (const [name, shape, step] of LOADS) {
    const input = ['-f', hpa, '--load', fortnight(shape, step)];
    const [pair, tuned] = await compare(
      {
        'simulate at dc80cf7': [baseline(), 'simulate', ...input, '--target=55'],
        tune: [PLUGIN, 'tune', ...input],
      },
      env,
      3,
    );
    check(`tune on ${name}, times that pair`, tuned.milliseconds / pair.milliseconds, 5);
  }
}

/** A thread that waits for a core has work, so other programs on the machine do not count against it (Linux). */
async function idleShare([command, ...args], env, cores) {
  const started = performance.now();
  const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const threads = new Map();
  const poll = setInterval(async () => {
    const tasks = `/proc/${child.pid}/task`;
    // A thread can end between the list and the read.
    for (const id of await readdir(tasks).catch(() => [])) {
      const line = await readFile(`${tasks}/${id}/schedstat`, 'utf8').catch(() => '');
      if (line) threads.set(id, line.split(' ').map(Number));
    }
  }, 100);
  const [code] = await once(child, 'close');
  clearInterval(poll);
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}`);
  const busiest = [...threads.values()].sort(([a], [b]) => b - a).slice(0, cores);
  const nanoseconds = busiest.reduce((total, [running, waiting]) => total + running + waiting, 0);
  return 1 - nanoseconds / 1e6 / cores / (performance.now() - started);
}

/** Each HPA reads the file and is searched by itself, though their load is the same. */
export async function tuneFleet(env) {
  const load = fortnight({ low: 3, high: 10, noise: 2 }, 60);
  const review = (size) => {
    const services = times(size, (index) =>
      service({
        name: `app-${index}`,
        min: 2 + (index % 4),
        metrics: [cpu(40 + 10 * (index % 5))],
      }),
    );
    return [PLUGIN, 'tune', '-A', '-f', listFile(...services), '--load', load];
  };
  // A run is long enough to need no warm-up, so one gives time, cpu and memory.
  const measured = async (size) => {
    const { seconds, milliseconds, megabytes } = await cpuOf(review(size), env, true);
    console.log(
      `  tune -A, ${size} HPAs: ${(milliseconds / 1000).toFixed(0)} s, ${seconds.toFixed(0)} s of cpu`,
    );
    return { seconds, megabytes };
  };
  const [few, many] = [await measured(20), await measured(200)];
  check('200 HPAs, cpu times 20', many.seconds / few.seconds, 12);
  check('200 HPAs, MB', many.megabytes, 1000);
  const cores = availableParallelism();
  const idle = await idleShare(review(30 * cores), env, cores);
  check(`idle share of its ${cores} busiest threads`, idle, 0.25);
}
