import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { maskUrls } from '../../src/lib/snapshot/mask-urls.ts';
import { NOW } from '../support/analyse.js';
import { fakeServer } from '../support/fake-server.js';
import { busy, dumpOf } from '../support/objects.js';
import { plugin, succeed, tempFile } from '../support/run.js';

test.each([
  ['at https://me:SECRET@host/a', 'at https://***@host/a'],
  ['redis://:SECRET@host:6379: refused', 'redis://***@host:6379: refused'],
  ['https://SECRET@github.com/a', 'https://***@github.com/a'],
  ["amqp://me:S@E/C?R#E'T@host/v", 'amqp://***@host/v'],
  ['pg://me:SE?C=RET@host/db?key=SECRET', 'pg://***@host/db?key=***'],
  ['Get "http://h/q?key=SECRET&a=1": EOF', 'Get "http://h/q?key=***&a=***": EOF'],
  [String.raw`(\"http://h?key=SECRET\"): not found`, String.raw`(\"http://h?key=***\"): not found`],
  ['Get "http://h?q=sum(a) by (b)&key=SECRET": EOF', 'Get "http://h?q=***&key=***": EOF'],
  [String.raw`"http://h?q=up{a=\"x\", b=\"y\"}&k=SECRET" no`, '"http://h?q=***&k=***" no'],
  ['http://h?q=up{a="x"}&key=SECRET, then', 'http://h?q=***&key=***, then'],
  ['{"u":"http://h?k=SECRET","e":"not found"}', '{"u":"http://h?k=***","e":"not found"}'],
  [String.raw`https:\/\/me:SECRET@h\/a`, String.raw`https:\/\/***@h\/a`],
  ['http://h/a?mail=me@x.org&key=SECRET', 'http://h/a?mail=***&key=***'],
  ['http://me:SECRET@h?mail=me@x.org&k=SECRET', 'http://***@h?mail=***&k=***'],
  ['http://h?SECRET http://h?SECRET== http://h#SECRET', 'http://h?*** http://h?*** http://h#***'],
  ['nats://a:SECRET@one,nats://b:SECRET@two', 'nats://***@one,nats://***@two'],
  ['http://proxy/?to=http://me:SECRET@h', 'http://proxy/?to=***'],
  ['jdbc:sqlserver://h:1;password=SECRET;a=b', 'jdbc:sqlserver://h:1;password=***;a=***'],
  ['<http://me:SECRET@[::1]:80/>', '<http://***@[::1]:80/>'],
  ['Get http://h?q=a or b&key=SECRET', 'Get http://h?q=*** or b&key=***'],
  ['"pg://app:2024/SECRET@db:5432/x"', '"pg://***@db:5432/x"'],
  ['https://SEC/RET+g@host/x', 'https://***@host/x'],
  ['dial app:SECRET@tcp(db:3306)/jobs', 'dial ***@tcp(db:3306)/jobs'],
  ['url=https%3A%2F%2Fu%3ASECRET%40h failed', 'url=https%3A%2F%2F*** failed'],
  ['dial app:SECRET@/jobs', 'dial ***@/jobs'],
  ['dial app:SECRET@db:5432 failed', 'dial ***@db:5432 failed'],
  ['dsn=me:SEC@RET@db:5432/x', 'dsn=***@db:5432/x'],
  ['[a:SECRET@one:1,b:SECRET@[::1]:2]', '[***@one:1,***@[::1]:2]'],
  ['see //me:SECRET@h/q', 'see //***@h/q'],
  ['GET /query?token=SECRET failed', 'GET /query?token=*** failed'],
  ["a: 'http://h?k=SECRET'\nb: 2", "a: 'http://h?k=***'\nb: 2"],
])('%s is masked, once and for all', (text, masked) => {
  expect(maskUrls(text)).toBe(masked);
  expect(maskUrls(masked)).toBe(masked);
});

test.each([
  'nodes=1:5:https://www.googleapis.com/compute/v1/projects/p/instanceGroups/g',
  'oci://registry:5000/app@sha256:abc',
  'app:1.2@sha256:123abc at revision:main@sha1:4abc',
  'https://example.org/users/me@example.org',
  'Get "https://[::1]:443/apis": is it up? User "oidc:me@example.org" asks',
  '.spec.containers[]? | select(.name=="a")',
])('%s is left as it is', (text) => expect(maskUrls(text)).toBe(text));

test.each(['a', '://', '"a://', '?a', '@', '\\', '.', ';a', '&', '" ', '//a:', ' a:b@', '=a:'])(
  'a megabyte of %j is masked, where a quadratic search would never end',
  (piece) => {
    const long = piece.repeat(2 ** 20 / piece.length);
    expect(maskUrls(`${long} "x://${long}\nx://me:SECRET@h`)).not.toContain('SECRET');
  },
);

const URL = 'https://me:SECRET@influx/query?api_key=SECRET';
const ANNOTATIONS = {
  'metric-config.external.queue.influxdb/token': 'SECRET',
  'downscaler/downtime-replicas': '1',
  'downscaler/token': 'SECRET',
  'autoscaling.keda.sh/paused-replicas': '2',
};
const EXPORTED = {
  ...ANNOTATIONS,
  'metric-config.external.queue.influxdb/token': '***',
  'downscaler/token': '***',
};

function leakyObjects(now) {
  const message = `Get "${URL}": EOF`;
  const conditions = [{ type: 'ScalingActive', status: 'False', reason: 'Failed', message }];
  const { items } = dumpOf({ pods: busy(2, '100m'), status: { conditions } }, now);
  for (const { metadata } of items) metadata.annotations = ANNOTATIONS;
  const event = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: 'web.1', namespace: 'shop' },
    involvedObject: { kind: 'HorizontalPodAutoscaler', name: 'web' },
    message: `cannot reach ${URL}`,
  };
  return [...items, event];
}

const json = async (...args) => JSON.parse(await succeed(plugin([...args, '-o', 'json'])));

test('a snapshot holds no secret and gives the same answers, while describe shows annotations', async () => {
  const dump = tempFile('dump.json', leakyObjects(NOW));
  const text = await succeed(plugin(['snapshot', '-f', dump]));
  expect(text).not.toContain('SECRET');
  expect(JSON.parse(text).hpas[0].metadata.annotations).toEqual(EXPORTED);
  expect(JSON.parse(text).events[0].message).toContain('https://***@influx/query?api_key=***');
  expect((await json('describe', '-f', dump)).items[0].annotations).toEqual(ANNOTATIONS);

  const snapshot = tempFile('snapshot.json', text);
  for (const command of [['explain'], ['conflicts', '--fail-on=never']]) {
    const fromDump = JSON.stringify(await json(...command, '-f', dump));
    expect(await json(...command, '-f', snapshot)).toEqual(
      JSON.parse(fromDump.replaceAll(URL, maskUrls(URL))),
    );
  }
});

test.each(['snapshot-1.json', 'recording-1.jsonl'])(
  'the secrets in an old %s are not written out again',
  async (name) => {
    const old = readFileSync(`test/fixtures/formats/${name}`, 'utf8')
      .replaceAll('"uid":', '"annotations":{"a/token":"SECRET"},"uid":')
      .replaceAll(/"message": ?"/g, `$&${URL} `);
    const text = await succeed(plugin(['snapshot', '-f', tempFile(name, old)]));
    expect(text).toContain('"a/token": "***"');
    expect(text).not.toContain('SECRET');
  },
);

test('a recording holds no secret, in objects or in what went wrong', async () => {
  const server = await fakeServer(leakyObjects(Date.now()), (url, response) =>
    url.pathname.includes('metrics.k8s.io')
      ? response.json({ kind: 'Status', message: `no answer from ${URL}` }, 500)
      : url.searchParams.has('watch'),
  );
  const file = tempFile('r.jsonl', '');
  await succeed(server.plugin('watch', '--for=3s', '--record', file));
  const text = readFileSync(file, 'utf8');
  expect(text).toContain(JSON.stringify(EXPORTED));
  expect(text).toContain('no answer from https://***@influx');
  expect(text).not.toContain('SECRET');
});

test.each([502, 200])(
  'a password that the end of an excerpt would cut is masked (%i)',
  async (code) => {
    const text = `${'x'.repeat(150)} https://me:SECRET${'0'.repeat(60)}@gateway/`;
    const body = code === 200 ? JSON.stringify({ error: text }) : text;
    const server = await fakeServer(
      leakyObjects(Date.now()),
      (url, response) =>
        url.pathname.endsWith('/events') && Boolean(response.writeHead(code).end(body)),
    );
    const snapshot = await succeed(server.plugin('snapshot'));
    expect(snapshot).toContain('https://***@gateway');
    expect(snapshot).not.toContain('SECRET');
  },
);
