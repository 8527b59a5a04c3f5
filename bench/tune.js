// How fast tune is: one HPA beside the first release's simulate, and a fleet on every core.
import { availableParallelism } from 'node:os';
import { cpu } from '../test/support/objects.js';
import { times } from '../test/support/random.js';
import { PLUGIN } from '../test/support/run.js';
import { listFile, loadFile, service, wave } from '../test/support/tuning.js';
import { baseline } from './baseline.js';
import { check, compare, cpuOf } from './measure.js';

/** Two weeks of a daily wave that takes 20 to 60 pods, with noise on every value. */
const fortnight = (step) =>
  loadFile({ cpu: wave({ low: 10, high: 30, noise: 6 }) }, { days: 14, step });

export async function tuneOne(env) {
  const hpa = listFile(service({ replicas: 20 }));
  for (const step of [15, 60]) {
    const input = ['-f', hpa, '--load', fortnight(step)];
    const [pair, tuned] = await compare(
      {
        [`simulate at dc80cf7, 14 days by ${step}s`]: [
          baseline(),
          'simulate',
          ...input,
          '--target=55',
        ],
        [`tune, 14 days by ${step}s`]: [PLUGIN, 'tune', ...input],
      },
      env,
      3,
    );
    check(`tune by ${step}s, times that pair`, tuned.milliseconds / pair.milliseconds, 5);
  }
}

/** Each HPA reads the file and is searched by itself, though their load is the same. */
export async function tuneFleet(env) {
  const load = fortnight(60);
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
