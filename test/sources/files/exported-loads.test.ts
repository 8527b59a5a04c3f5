// Loads as Grafana, Prometheus, pandas and kubectl top write them.
import { expect, test } from 'vitest';
import { metricFromSpec } from '../../../src/lib/kube/metric.ts';
import { readLoad } from '../../../src/lib/sources/files/load/read-load.ts';
import { containerResource, cpu, external, resource } from '../../support/objects.js';

const MEMORY = resource('memory', 50);
const MIB = 2 ** 20 * 1000;

function read(text, specs = [cpu(50)]) {
  const workload = { namespace: 'shop', name: 'web' };
  const { load, notes } = readLoad(text, 'load', { metrics: specs.map(metricFromSpec), workload });
  const [{ times, values }, second] = load.series.values();
  return { seconds: times.map((time) => time / 1000), values, second, note: notes.join(' ') };
}

/** Each series is its labels, and a value for each minute. */
function answer(...series) {
  const result = series.map(([metric, ...values]) => ({
    metric,
    values: values.flatMap((value, minute) =>
      value === undefined ? [] : [[1767225600.5 + 60 * minute, String(value)]],
    ),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}

test.each([
  ['a panel title', '"Time","CPU Usage"\n2026-01-01 10:00:00,0.25\n2026-01-01 10:01:00,2'],
  ['value', 'timestamp,value\n1767225600,0.25\n1767225660,2'],
  [
    'a query',
    'Time,"sum(rate(container_cpu_usage_seconds_total{pod=~""web.*""}[5m]))"\n0,0.25\n60,2',
  ],
  ['a unit in brackets', 'Time,Usage (m)\n0,250\n60,2000'],
  ['a unit as the last word', 'Time,used_millicores\n0,250\n60,2000'],
  ['words of another language', 'Nacht, Montag\n\nZeit;Last\n10:00;0,25\n10:01;2'],
  ['no header', '1767225600,0.25\n1767225660,2'],
  ["pandas' row numbers", ',timestamp,value\n0,1767225600,0.25\n1,1767225660,2'],
  ["pandas' times as the index", ',value\n2026-01-01 10:00:00,0.25\n2026-01-01 10:01:00,2'],
  ['the count beside it', 'time,value,replicas\n0,0.25,2\n60,2,4'],
  [
    "InfluxDB's annotations",
    '#group,false,false,false,false\n,result,table,_time,_value\n,,0,0,0.25\n,,0,60,2',
  ],
  ['a column of remarks', 'time,value,remark\n0,0.25,quiet\n60,2,sale'],
  ['the request beside it', 'Time,CPU requests,CPU usage,Memory\n0,9,0.25,7\n60,9,2,7'],
  ['a Prometheus answer', answer([{}, 0.25, 2])],
  ["promtool's list", JSON.stringify(JSON.parse(answer([{ job: 'web' }, 0.25, 2])).data.result)],
])('one series with %s', (_, text) => {
  const { seconds, values, note } = read(text);
  expect({ seconds, values }).toEqual({ seconds: [0, 60], values: [250, 2000] });
  expect(note).toContain("The file's cpu is");
});

// Pod a leaves after the second minute, and pod b comes in it: 0.1, 0.2 + 0.7, 0.5.
test.each([
  ['labels as headings', 'Time,"{pod=""a""}","{pod=""b""}"\n0,0.1,\n60,0.2,0.7\n120,,0.5'],
  ['named headings', 'time,cpu{pod=a},cpu{pod=b}\n0,0.1,\n60,0.2,0.7\n120,NaN,0.5'],
  ['names as headings', 'Time,web-7d9-a,web-7d9-b\n0,0.1,\n60,0.2,0.7\n120,,0.5'],
  ['numbered pods', 'Time,Pod 1,Pod 2\n0,0.1,\n60,0.2,0.7\n120,,0.5'],
  ['rows', 'time,pod,cpu\n0,a,0.1\n60,a,0.2\n60,b,0.7\n120,b,0.5'],
  ['rows of kubectl top', 'time,NAME,CPU(cores)\n0,a,100m\n60,b,700m\n60,a,200m\n120,b,500m'],
  ['rows by series', 'Series;Time;Value\nweb-1;60;0,7\nweb-1;120;0,5\nweb-0;0;0,1\nweb-0;60;0,2'],
  ['a Prometheus answer', answer([{ pod: 'a' }, 0.1, 0.2], [{ pod: 'b' }, undefined, 0.7, 0.5])],
])('pods are summed, from %s', (_, text) =>
  expect(read(text)).toMatchObject({
    seconds: [0, 60, 120],
    values: [100, 900, 500],
    note: "The file's cpu is the sum of 2 pods.",
  }),
);

test('pods that are sampled at different moments do not make the sum dip', () => {
  const { values } = read('time,pod,cpu\n0,a,1\n7,b,2\n15,a,1\n22,b,2\n37,b,2\n45,a,1');
  expect(values).toEqual([3000, 3000, 3000, 3000, 3000, 3000]);
});

test('a name that comes back hours later was not running meanwhile', () => {
  const rows = ['0,1,2', '60,1,2', '120,1,', '180,1,', '7200,1,2'];
  expect(read(`time,web-0,web-1\n${rows.join('\n')}`).values).toEqual([
    3000, 3000, 1000, 1000, 3000,
  ]);
});

test("what is not the workload's pods is left out, and named", () => {
  const { values, note } = read(
    'Time,quota - requests,web-7d9-a,web-7d9-b,web-api-5f6b8c-x2x9k\n0,9,1,2,4\n60,9,1,1,4',
  );
  expect(values).toEqual([3000, 2000]);
  expect(note).toContain('without "quota - requests" and "web-api-5f6b8c-x2x9k"');
});

test('a StatefulSet whose name starts like the workload is not part of it', () => {
  const { values, note } = read(
    'Time,web-5f6b8c-x2x9k,web-5f6b8c-24567,web-db-0\n0,1,2,4\n60,1,1,4',
  );
  expect(values).toEqual([3000, 2000]);
  expect(note).toContain('without "web-db-0"');
});

test('pods of one workload with another name are taken, and it is said', () =>
  expect(read('Time,prod-web-0,prod-web-1\n0,1,2\n60,1,1')).toMatchObject({
    values: [3000, 2000],
    note: "The file's cpu is the sum of 2 pods of prod-web.",
  }));

test.each(['web-migrate-x7k2p', 'web-db-x7k2p'])(
  "the Job's pod %s is not the workload's",
  (job) => {
    const { values, note } = read(
      `Time,web-5f6b8c-x2x9k,web-bcdfghjk-24567,${job}\n0,1,2,6\n60,1,1,6`,
    );
    expect(values).toEqual([3000, 2000]);
    expect(note).toContain(`without "${job}"`);
  },
);

test.each([
  ['time,pod,cpu\n0,api-5f6b8c-x2x9k,1\n60,api-5f6b8c-x2x9k,2', / of api\.$/],
  [answer([{ namespace: 'test', pod: 'web-0' }, 1, 2]), / of web in namespace test\.$/],
])('%s is taken for lack of any other, and it is said whose it is', (text, note) =>
  expect(read(text)).toMatchObject({ values: [1000, 2000], note: expect.stringMatching(note) }),
);

test("a metric whose name looks like a pod's is of no other workload", () => {
  const name = 's0-rabbitmq-mails';
  expect(read(`time,${name}\n0,1\n60,2`, [external(name, 'AverageValue', '5')]).note).toBe('');
});

test('the same pods of another namespace are left out', () => {
  const pod = 'web-0';
  const text = answer([{ namespace: 'test', pod }, 4, 4], [{ namespace: 'shop', pod }, 1, 2]);
  expect(read(text).values).toEqual([1000, 2000]);
});

test("cAdvisor's series for a whole pod is not added to those of its containers", () => {
  const text = answer(
    [{ pod: 'a' }, 3, 5],
    [{ pod: 'a', container: 'app' }, 2, 4],
    [{ pod: 'a', container: 'proxy' }, 1, 1],
  );
  expect(read(text).values).toEqual([3000, 5000]);
  expect(read(text, [containerResource('cpu', 'app', 50)]).values).toEqual([2000, 4000]);
});

test("memory is one pod's, so it is averaged", () => {
  const text = 'time,pod,cpu,memory\n0,a,1,100Mi\n0,b,1,300Mi\n60,a,1,500Mi';
  expect(read(text, [MEMORY, cpu(50)])).toMatchObject({
    values: [200 * MIB, 500 * MIB],
    second: { values: [2000, 1000] },
  });
});

test('rows may name their metric', () => {
  const text = 'time,metric,value\n0,cpu,1\n0,queue,30\n60,cpu,2\n60,queue,40';
  expect(read(text, [cpu(50), external('queue', 'AverageValue', '5')])).toMatchObject({
    values: [1000, 2000],
    second: { values: [30_000, 40_000] },
    note: '',
  });
});

test.each([
  ['time,sum(rate(a{job=x})),sum(rate(b{job=x}))\n0,1,2\n60,1,2', /could be any of/],
  ['time,p50,p99\n0,1,2\n60,1,2', /cpu could be any of "p50" and "p99"/],
  ['time,api-5f6b8c-x2x9k,db-0\n0,1,2\n60,1,2', /could be any of "api-5f6b8c-x2x9k" and "db-0"/],
  ['time,Memory usage\n0,1\n60,1', /no column named cpu; it has "Memory usage"/],
  ['time,CPU limit\n0,1\n60,1', /no column named cpu; it has "CPU limit"/],
  ['time,CPUUtilization\n0,40\n60,50', /looks like a percentage/],
  ['time,cpu_util_percent\n0,40\n60,50', /looks like a percentage/],
  ['time,pod,cpu\n0,a,1\n60,a,x', /load:3: "x" is not an amount/],
  [answer([{ __name__: 'container_cpu_usage_seconds_total' }, 1, 2]), /is a counter/],
  [answer([{ code: '200' }, 1, 2], [{ code: '500' }, 1, 2]), /could be any of "{code=200}"/],
  [answer([{}, 1, '+Inf']), /load, at 1767225660.5: "\+Inf" is not an amount/],
  [answer([{}, 1]), /only one time/],
  [answer(), /holds no samples/],
  [answer([{}, 1, 2]).slice(0, -9), /not valid JSON/],
  ['{"status":"error","error":"parse error"}', /error from Prometheus: parse error/],
  ['{"data":{"resultType":"vector","result":[]}}', /one moment/],
  ['{"kind":"List"}', /not a range of Prometheus series/],
])('%s is refused', (text, message) => expect(() => read(text)).toThrow(message));

test('with two metrics, a column of any name is for neither', () => {
  expect(() => read('time,value\n0,1\n60,1', [cpu(50), MEMORY])).toThrow(
    /no column named cpu or memory/,
  );
});

const APP = { pod: 'web-0', container: 'app' };

// The higher of the copies in each minute, and the one that is there in the last: 1, 3, 2.
test.each([
  ['an HA pair', { ...APP, prometheus_replica: 'a' }, { ...APP, prometheus_replica: 'b' }],
  ["an HA pair's total", { replica: '0' }, { replica: '1' }],
  ['a doubled kubelet', { ...APP, job: 'kubelet', service: 'a' }, { ...APP, job: 'cadvisor' }],
  ['a restarted container', { ...APP, id: '/1', name: 'x' }, { ...APP, id: '/2', name: 'y' }],
])('the copies of %s are not added', (_, one, other) => {
  const heading = (labels) => `cpu{${Object.entries(labels).map((pair) => pair.join('='))}}`;
  const csv = `time;${heading(one)};${heading(other)}\n0;1;1\n60;2;3\n120;;2`;
  for (const text of [answer([one, 1, 2], [other, 1, 3, 2]), csv]) {
    const { values, note } = read(text);
    expect(values).toEqual([1000, 3000, 2000]);
    expect(note).toContain('the highest counts');
  }
});

test('pods and containers are added once their copies are chosen among', () => {
  const rows = ['web-0,app,a,1', 'web-0,app,b,1', 'web-0,proxy,a,2', 'web-1,app,b,4'];
  const lines = [0, 60].flatMap((time) => rows.map((row) => `${time},${row}`));
  const { values } = read(`time,pod,container,prometheus_replica,cpu\n${lines.join('\n')}`);
  expect(values).toEqual([1000 + 2000 + 4000, 7000]);
});

test("a pod's requests are added over their codes", () => {
  const text = answer([{ pod: 'a', code: '200' }, 5, 6], [{ pod: 'a', code: '500' }, 1, 2]);
  expect(read(text, [external('hits', 'AverageValue', '5')]).values).toEqual([6000, 8000]);
});

test.each([
  answer([{ pod: 'web-0', cluster: 'prod' }, 1, 2], [{ pod: 'web-1', cluster: 'stage' }, 1, 2]),
  answer([{ cluster: 'prod' }, 1, 2], [{ cluster: 'stage' }, 1, 2]),
  'time;cpu{pod=a,cluster=prod};cpu{pod=a,cluster=stage}\n0;1;1\n60;2;2',
  'time,cluster,pod,cpu\n0,prod,a,1\n0,stage,b,1\n60,prod,a,1',
])('the clusters of %s are refused', (text) =>
  expect(() => read(text)).toThrow('several clusters: cluster is prod or stage'),
);

test("one pod's cpu under two values of an unknown label is refused", () => {
  const text = answer([{ ...APP, region: 'eu' }, 1, 2], [{ ...APP, region: 'us' }, 1, 2]);
  expect(() => read(text)).toThrow('one pod more than once: region is eu or us');
});

test.each(['requests per second', 'QPS', 'Load (req/s)', 'p99 latency', 'sum(rate(errors[5m]))'])(
  '%s is not cpu or memory, but may be another metric',
  (heading) => {
    const text = `time,${heading}\n0,5\n60,14`;
    expect(() => read(text)).toThrow('names something other than cpu');
    expect(() => read(text, [MEMORY])).toThrow('names something other than memory');
    expect(read(text, [external('hits', 'AverageValue', '5')]).values).toEqual([5000, 14_000]);
  },
);

test.each([
  'time,queue-worker-0,queue-worker-1\n0,1,2\n60,2,2',
  'time,namespace,value\n0,orders,3\n60,orders,4',
  answer([{ container: 'error-pages' }, 3, 4]),
])('a name in %s says whose it is, and not what', (text) =>
  expect(read(text).values).toEqual([3000, 4000]),
);
