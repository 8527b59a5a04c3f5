import { listFile, plugin, succeed } from '../../support/run.js';
import { validated } from '../../support/schema.js';
import { fill, HOUR } from './filled-days.js';

/** Noon yesterday, so that a test's clock times do not depend on when it runs. */
export const END = new Date().setUTCHours(12, 0, 0, 0) - 24 * HOUR;
export const iso = (time) => new Date(time).toISOString();
let made = 0;

/** A history's rescales, each as "2>4 hpa AboveTarget". */
export const stepsOf = ({ rescales }) =>
  rescales.map(({ from, to, by, reason }) => `${from}>${to} ${by} ${reason}`);

/** Fills a store with one service's past, in a namespace of its own, and runs the plugin on that. */
export async function pastService(
  store,
  scenario,
  { hours = 3, interval, traps = [], neighbours = [] } = {},
) {
  const namespace = scenario.namespace ?? `past-${made++}`;
  const span = { start: END - hours * HOUR, end: END, interval };
  const [own, ...others] = [scenario, ...neighbours].map((each) =>
    fill({ name: 'web', ...each, namespace }, span),
  );
  await store.write(
    traps.reduce(
      (series, trap) => trap(series),
      [own, ...others].flatMap(({ series }) => series),
    ),
  );
  const items = [own, ...others].flatMap(({ manifests }) => manifests);
  const source = ['-f', listFile(items), '--prometheus', store.url];
  const period = ['--since', iso(span.start), '--until', iso(END)];
  const run = (...args) => plugin([...args, ...source], { env: { TZ: 'UTC' } });
  const first = async (...args) =>
    validated(JSON.parse(await succeed(run(...args, '-o', 'json')))).items[0];
  return {
    ...span,
    ...own,
    namespace,
    run,
    period,
    text: (...args) => succeed(run('history', ...period, ...args)),
    history: (...args) => first('history', 'web', ...period, ...args),
    explain: (time) => first('explain', 'web', '--at', typeof time === 'string' ? time : iso(time)),
  };
}
