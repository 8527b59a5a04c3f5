// How gently Prometheus is asked, and what is made of its faults.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { clusterOf } from '../../../src/lib/sources/prometheus/clusters.ts';
import { isOneOf, parseMatchers } from '../../../src/lib/sources/prometheus/promql.ts';
import { expectRefusal } from '../../support/connecting.js';
import { fakePrometheus } from '../../support/fake-prometheus.js';
import { succeed } from '../../support/run.js';

const historyAt = async (prometheus, ...flags) =>
  JSON.parse(await succeed(prometheus.history(['-ojson', ...flags]))).items[0];
const always = (body, status, headers) => ({
  intercept: (_, response) => response.json(body, status, headers),
});

test.each([429, 503])('a %i is retried', async (status) => {
  let refusals = 2;
  const intercept = (_, response) => refusals-- > 0 && response.json({}, status);
  const prometheus = await fakePrometheus({ intercept });
  // Three pods for a day.
  expect((await historyAt(prometheus)).podHours).toBe(72);
  expect(new Set(prometheus.queries().slice(0, 3)).size).toBe(1);
});

test('a server that stays busy is given up on', async () => {
  const prometheus = await fakePrometheus(always({}, 429));
  expectRefusal(await prometheus.history(), /answered 429/, /less busy/);
  expect(prometheus.requests).toHaveLength(4);
});

test('a query that timed out is not sent again', async () => {
  const body = { status: 'error', errorType: 'timeout', error: 'query timed out' };
  const prometheus = await fakePrometheus(always(body, 503));
  expectRefusal(await prometheus.history(), /timed out/, /shorter time/);
  expect(prometheus.requests).toHaveLength(1);
});

test('at most four queries are open at once, and each is a GET', async () => {
  let [open, most] = [0, 0];
  const intercept = async () => {
    most = Math.max(most, ++open);
    // Until the limit has been reached once, answers wait for others to pile up.
    await sleep(most < 4 ? 300 : 5);
    open--;
  };
  const prometheus = await fakePrometheus({ intercept });
  expect((await historyAt(prometheus, '--since=14d')).podHours).toBe(14 * 72);
  expect(most).toBe(4);
  expect(new Set(prometheus.requests.map(({ method }) => method))).toEqual(new Set(['GET']));
});

test('a range with too many samples is asked for in halves, and no sample counts twice', async () => {
  const error = 'query processing would load too many samples into memory in query execution';
  const intercept = ({ searchParams }, response) =>
    Number(/\[(\d+)s]$/.exec(searchParams.get('query'))?.[1]) > 7 * 3600 &&
    response.json({ status: 'error', error }, 422);
  const history = await historyAt(await fakePrometheus({ intercept }));
  expect(history).toMatchObject({ podHours: 72, secondsWithData: 86_400, episodes: [] });
});

test.each([
  [{ warnings: ['store gateway 2 is down\u001b[2J'] }, /warns: store gateway 2 is down/],
  [{ isPartial: true }, /warns: the answer is partial/],
])('%j is passed on once', async (answers, warning) => {
  const { stderr } = await (await fakePrometheus(answers)).history();
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(warning)]);
  expect(stderr).not.toContain('\u001b');
});

test.each([
  [401, {}, /answered 401/, /KUBECTL_HPA_PROMETHEUS_TOKEN/],
  [400, { error: 'parse error: error parsing regexp' }, /answered 400/, /--prometheus-selector/],
  [404, {}, /answered 404/, /path prefix/],
  [200, 'a login page', /does not answer as Prometheus does/, /path prefix/],
  [200, { status: 'success', data: { result: [] } }, /has no kube_h.* shop\/web/, /kube-state/],
])('an answer of %i with %j has a next step', async (status, body, message, nextStep) => {
  expectRefusal(await (await fakePrometheus(always(body, status))).history(), message, nextStep);
});

test('a server that is not there, or stays silent, has a next step', async () => {
  const silent = await fakePrometheus({ intercept: () => true });
  expectRefusal(await silent.history(['--request-timeout=300ms']), /cannot reach/, /port-forward/);
  silent.close();
  expectRefusal(await silent.history(), /cannot reach.*ECONNREFUSED/, /port-forward/);
});

test('names are escaped, in a string and in a pattern', () => {
  expect(isOneOf('name', ['a"} or up{b="\\'])).toEqual([String.raw`name="a\"} or up{b=\"\\"`]);
  expect(isOneOf('name', ['web.v1', 'a|b'])).toEqual([String.raw`name=~"web\\.v1|a\\|b"`]);
});

test("a label's name from the server is quoted where PromQL needs that", () => {
  expect(clusterOf([{ labels: { 'k8s.cluster.name': 'prod' } }])).toEqual([
    '"k8s.cluster.name"=~"prod|"',
  ]);
});

test.each([
  ['cluster=prod', ['cluster="prod"']],
  ['{cluster="a,b", region=~\'eu-.*\'}', ['cluster="a,b"', 'region=~"eu-.*"']],
  ['a="b"} or up{c="d"', undefined],
  ['k8s.cluster.name=prod', ['"k8s.cluster.name"="prod"']],
  ['{"k8s.cluster.name"="prod"}', ['"k8s.cluster.name"="prod"']],
  ['prod', undefined],
])('the selector %s gives %j', (text, matchers) => {
  expect(parseMatchers(text)).toEqual(matchers);
});
