// How fast tune is: one HPA beside the first release's simulate, and a fleet on every core.
import { availableParallelism } from 'node:os';
import { cpu } from '../test/support/objects.js';
import { times } from '../test/support/random.js';
import { PLUGIN } from '../test/support/run.js';
import { listFile, loadFile, service, wave } from '../test/support/tuning.js';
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
    return { seconds, milliseconds, megabytes };
  };
  const [few, many] = [await measured(20), await measured(200)];
  const cores = Math.min(availableParallelism(), 200);
  check('200 HPAs, cpu times 20', many.seconds / few.seconds, 12);
  check('200 HPAs, MB', many.megabytes, 1000);
  check(
    `200 HPAs, idle share of ${cores} cores`,
    1 - (many.seconds * 1000) / many.milliseconds / cores,
    0.25,
  );
}
