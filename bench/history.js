// `history` on filled-in days in a real Prometheus, beside a plain client that sends the same queries.
import http from 'node:http';
import path from 'node:path';
import { fill, HOUR } from '../test/cluster/harness/filled-days.js';
import { END } from '../test/cluster/harness/past-service.js';
import { MetricStore } from '../test/cluster/harness/prometheus.js';
import { minimalProfile } from '../test/cluster/harness/scrape-traps.js';
import { listen } from '../test/support/certificates.js';
import { seeded, times } from '../test/support/random.js';
import { listFile, PLUGIN, run, succeed, tempFile } from '../test/support/run.js';
import { check, compare } from './measure.js';

const DAY = 24 * HOUR;
const PLAIN = [process.execPath, path.join(import.meta.dirname, 'plain-client.js')];
const PROFILES = { full: (all) => all, minimal: minimalProfile };

/** A daily wave around this many cores, with 5% of noise at every sync. */
function dailyLoad(cores, seed) {
  const { int } = seeded(seed);
  return (elapsed) =>
    (cores * (1 + 0.6 * Math.sin((2 * Math.PI * elapsed) / DAY + seed)) * int(95, 105)) / 100;
}

/** Returns the HPAs and their workloads. */
async function write(store, scenarios, span, profile) {
  const objects = [];
  for (const scenario of scenarios) {
    const { series, manifests } = fill({ max: 40, ...scenario }, { ...span, end: END });
    await store.write(PROFILES[profile](series));
    objects.push(...manifests);
  }
  return objects;
}

function historyOf(items, start, ...names) {
  const file = listFile(items);
  const period = ['--since', new Date(start).toISOString(), '--until', new Date(END).toISOString()];
  return (url) => [PLUGIN, 'history', ...names, '-f', file, ...period, '--prometheus', url];
}

async function urlsAskedBy(commandFor, store) {
  const urls = [];
  const relay = http.createServer(({ url }, response) => {
    urls.push(store.url + url);
    http.get(store.url + url, (answer) => answer.pipe(response.writeHead(answer.statusCode)));
  });
  const [command, ...args] = commandFor(`http://127.0.0.1:${await listen(relay)}`);
  await succeed(run(command, args));
  relay.close();
  return urls;
}

async function beside(what, commandFor, store, env, rounds) {
  const urls = await urlsAskedBy(commandFor, store);
  const commands = {
    [`history, ${what}`]: commandFor(store.url),
    [`its ${urls.length} queries by a plain client`]: [...PLAIN, tempFile('urls.json', urls)],
  };
  const [ours, plain] = await compare(commands, env, rounds);
  return { ...ours, ratio: ours.milliseconds / plain.milliseconds, queries: urls.length };
}

export async function historyWeek(env) {
  for (const profile of Object.keys(PROFILES)) {
    const [store, start] = [await MetricStore.prometheus(), END - 7 * DAY];
    const web = { name: 'web', namespace: 'shop', cores: dailyLoad(8, 1) };
    const command = historyOf(await write(store, [web], { start }, profile), start, 'web');
    const what = `7 days, ${profile} profile`;
    const { ratio, megabytes } = await beside(
      what,
      command,
      store,
      env,
      profile === 'full' ? 9 : 3,
    );
    check(`${what}, times the plain client`, ratio, 1.5);
    check(`${what}, MB`, megabytes, 300);
    await store.stop();
  }
}

export async function historyFleet(env) {
  const span = { start: END - DAY, interval: 60_000 };
  const scenarios = times(200, (index) => ({
    name: `app-${index}`,
    namespace: `team-${index % 10}`,
    cores: dailyLoad(1.5, index),
  }));
  for (const profile of Object.keys(PROFILES)) {
    const store = await MetricStore.prometheus();
    const objects = await write(store, scenarios, span, profile);
    const two = await urlsAskedBy(historyOf(objects.slice(0, 4), span.start), store);
    const what = `24 hours of 200 HPAs, ${profile} profile`;
    const { queries } = await beside(what, historyOf(objects, span.start), store, env, 1);
    // A long answer is asked for in parts.
    check(`${what}, queries, times the ${two.length} for 2 HPAs`, queries / two.length, 2);
    await store.stop();
  }
}
