// A fleet's review from a real Prometheus, and its page in a browser.
import http from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/certificates.js';
import { times } from '../support/random.js';
import { listFile, plugin, succeed } from '../support/run.js';
import { validated } from '../support/schema.js';
import { service } from '../support/tuning.js';
import { openPage } from './harness/browser.js';
import { fill, HOUR, MINUTE, steps } from './harness/filled-days.js';
import { MetricStore } from './harness/prometheus.js';

const end = Math.floor(Date.now() / HOUR) * HOUR - HOUR;
const start = end - 75 * HOUR;
const namespace = 'shop';
/** At a target of 25%, 4 to 8 pods. */
const cores = steps([1, 1.25, 1.5, 2, 1.5, 1.25].map((amount) => [240, amount]));
const crashes = ({ pods }, elapsed) => {
  if (elapsed % (10 * MINUTE) === 0) pods[0].containers[0].restarts++;
};
const SCENARIOS = [
  { name: 'web', cores, target: 25, min: 1 },
  { name: 'idle', cores: () => 0.1 },
  {
    name: 'capped',
    cores: steps([
      [360, 0.5],
      [1080, 2.5],
    ]),
    max: 2,
    min: 1,
  },
  { name: 'crashing', cores: () => 1.5, each: crashes },
];

let store;
let tune;
let objects;
beforeAll(async () => {
  store = await MetricStore.prometheus();
  const filled = SCENARIOS.map((scenario) =>
    fill({ namespace, ...scenario }, { start, end, interval: MINUTE }),
  );
  await store.write(filled.flatMap(({ series }) => series));
  objects = filled.flatMap(({ manifests }) => manifests);
  const file = listFile(objects, service({ name: 'new' }));
  tune = (...args) => succeed(plugin(['tune', '-f', file, '--prometheus', store.url, ...args]));
});
afterAll(() => store?.stop());

test('each HPA gets its verdict from its own series', async () => {
  const { items } = validated(JSON.parse(await tune('-A', '-o=json')));
  expect(items.map(({ name, reason }) => `${name} ${reason}`)).toEqual([
    'web Cheaper',
    'capped Uncapped',
    'crashing Finding',
    'idle NeverLeftMinimum',
    'new NoLoad',
  ]);
  const [web, capped, crashing] = items;
  expect(web).toMatchObject({ actual: { agrees: true }, loadIsLowerBound: false });
  expect(web.assumptions.join()).toContain('Ready after 20s');
  // Its demand is high for 18 hours of each day, so for 54 of these 75.
  expect(capped.today.basis).toBe('recorded');
  expect(capped.today.shareAtMax).toBeCloseTo(54 / 75, 1);
  expect(capped.loadIsLowerBound).toBe(true);
  expect(crashing.findings.map(({ code }) => code)).toEqual(['PodsCrashing']);
});

test('a count that another writer kept resetting is to be fixed first', async () => {
  // 4 cores at 50% are 8 pods.
  const resetEvery = (hours, to) => ({
    name: `to-${to}-every-${hours}h`,
    cores: () => 4,
    replicas: 8,
    max: 20,
    each(service, elapsed, time) {
      if (elapsed % (hours * HOUR) !== 30 * MINUTE) return;
      service.replicas = to;
      service.converge(time);
    },
  });
  // The HPA scales down as each burst comes, and so goes there and back within a minute.
  const flapping = {
    name: 'flapping',
    cores: (elapsed) => (elapsed % (6.25 * MINUTE) < MINUTE ? 4 : 1),
  };
  const filled = [
    resetEvery(1, 2),
    resetEvery(10, 2),
    resetEvery(10, 16),
    resetEvery(24, 2),
    flapping,
  ].map((scenario) => fill({ namespace: 'fought', ...scenario }, { start, end, interval: MINUTE }));
  await store.write(filled.flatMap(({ series }) => series));
  const file = listFile(filled.flatMap(({ manifests }) => manifests));
  const names = filled.map(({ manifests }) => manifests[0].metadata.name);
  const args = ['tune', ...names, '-n=fought', '-f', file, '--prometheus', store.url, '-o=json'];
  const [hourly, lowered, raised, ...innocent] = validated(
    JSON.parse(await succeed(plugin(args))),
  ).items;

  // In 75 hours: 75, 8 and 4 resets.
  expect(hourly).toMatchObject({
    verdict: 'FixFirst',
    findings: [{ code: 'ReplicasOverwritten' }],
  });
  expect(hourly.findings[0].message).toContain('at least 75 times');
  for (const { findings, caveats } of [lowered, raised]) {
    expect(findings).toEqual([]);
    expect(caveats.join(' ')).toContain('came back 8 times');
  }
  for (const { findings, caveats } of innocent) {
    expect(findings).toEqual([]);
    expect(caveats.join(' ')).not.toContain('came back');
  }
});

test('a query that Prometheus refuses costs a few HPAs their advice, and the exit code says so', async () => {
  const proxy = http.createServer(async ({ url }, response) => {
    if (url.includes('query_range') && url.includes('huge-9'))
      return response.writeHead(422).end('{"status":"error","error":"out of memory"}');
    response.end(await (await fetch(store.url + url)).text());
  });
  onTestFinished(() => proxy.close());
  const address = `http://127.0.0.1:${await listen(proxy)}`;
  const others = times(10, (index) => service({ name: `huge-${index}`, namespace: 'zoo' }));
  const review = (...items) =>
    plugin(['tune', '-A', '-f', listFile(...items), '--prometheus', address, '-o=json']);

  const { code, stdout, stderr } = await review(objects, ...others);
  const { items } = validated(JSON.parse(stdout));
  expect(items).toHaveLength(14);
  expect(items[0]).toMatchObject({ name: 'web', verdict: 'Change' });
  expect(items.at(-1)).toMatchObject({
    name: 'huge-9',
    reason: 'NoLoad',
    summary: expect.stringContaining('out of memory'),
  });
  expect([code, stderr.match(/out of memory/g)]).toEqual([1, ['out of memory']]);
});

test('the page needs no network, and a name leads to its chart and diff', async () => {
  const { page, faults } = await openPage(await tune('-A', '-o=html'));
  await page.getByRole('link', { name: 'shop/web' }).click();
  const section = page.locator('section:target');
  expect(await section.locator('h2').textContent()).toBe('shop/web: Change');
  expect(await section.locator('.removed').allTextContents()).toContainEqual(
    expect.stringContaining('averageUtilization: 25'),
  );
  const heightOf = async (spec) => (await section.locator(`.${spec} circle`).boundingBox()).y;
  expect(await heightOf('today')).toBeLessThan(await heightOf('recommended'));
  const spills = (cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length;
  expect(await section.locator('th').evaluateAll(spills)).toBe(0);
  expect(faults).toEqual([]);
});
