// Made-up days of load, and tune run on them.
import { hpaOf, workloadOf } from './objects.js';
import { seeded, times } from './random.js';
import { listFile, plugin, succeed, tempFile } from './run.js';
import { validated } from './schema.js';

const START = Date.parse('2026-01-05T00:00:00Z') / 1000;
const DAY = 86_400;

/** A daily wave between `low` and `high`, with up to `noise` percent on each value. Takes days. */
export function wave({ low = 4, high = 20, noise = 3, seed = 1 } = {}) {
  const { int } = seeded(seed);
  return (day) =>
    (low + (high - low) * Math.sin(Math.PI * day) ** 2) * (1 + int(-10 * noise, 10 * noise) / 1000);
}

/** `columns` gives each metric's demand by the day, which has a fraction. `step` is in seconds. */
export function loadText(columns, { days = 6, step = 300 } = {}) {
  const rows = times((days * DAY) / step + 1, (row) => [
    START + row * step,
    ...Object.values(columns).map((demand) => Number(demand((row * step) / DAY).toFixed(3))),
  ]);
  return `${[['time', ...Object.keys(columns)], ...rows].map((row) => row.join(',')).join('\n')}\n`;
}

export const loadFile = (columns, options) => tempFile('load.csv', loadText(columns, options));

/** An HPA of 2 to 100 pods at 50%, and a Deployment whose pods request a core. */
export function service(given = {}) {
  const template = { requests: { cpu: '1', memory: '1Gi' }, ...given.template };
  const scenario = { name: 'web', namespace: 'shop', min: 2, max: 100, replicas: 2, ...given };
  return [hpaOf(scenario), workloadOf({ ...scenario, template })];
}

export const tuneAs = (format, file, load, ...flags) =>
  succeed(
    plugin(['tune', '-f', file, '--load', load, ...(format ? ['-o', format] : []), ...flags]),
  );

export const tuneAll = async (...args) => validated(JSON.parse(await tuneAs('json', ...args)));

export async function tuneOne(scenario, load, ...flags) {
  return (await tuneAll(listFile(service(scenario)), load, ...flags)).items[0];
}

export const targetIn = ({ spec }) => spec.metrics[0].resource.target.averageUtilization;
