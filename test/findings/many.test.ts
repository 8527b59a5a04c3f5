// Many HPAs on the same pods, or with the same trouble. The benchmark has the times.
import { describe, expect, test } from 'vitest';
import { findingsFor } from '../../src/lib/findings/index.ts';
import { ago, casesOf, NOW, snapshotOf, statusOf } from '../support/analyse.js';
import { fakeServer } from '../support/fake-server.js';
import { found, object, rescaled } from '../support/findings.js';
import { busy, cpu, dumpOf, hpaOf, resource, workloadOf } from '../support/objects.js';
import { times } from '../support/random.js';
import { listFile, plugin, unwrapped } from '../support/run.js';

const fleet = (size: number, change: (n: number) => object = () => ({})) =>
  times(size, (n) => {
    const scenario = { name: `app-${n}`, pods: busy(2, '50m'), status: statusOf(2, 2, 50) };
    return dumpOf({ ...scenario, ...change(n) }, NOW).items;
  }).flat();
const overlapping = (size: number, pod?: object) =>
  fleet(size, () => ({
    selects: 'shared',
    pods: busy(2, '50m', { labels: { app: 'shared' }, ...pod }),
  }));
const findingsByHpa = async (items: object[]) =>
  casesOf(await snapshotOf(listFile(items))).map((each) => findingsFor(each, 'all'));
const occurrences = (text: string, part: string) => unwrapped(text).split(part).length - 1;

describe('overlap', () => {
  test('a pair names each other', async () => {
    const [findings] = await findingsByHpa(overlapping(2));
    expect(findings).toMatchObject([
      {
        actor: 'HorizontalPodAutoscaler/app-1',
        // Both select the 2 + 2 pods.
        message: expect.stringMatching(/^HPA app-1 selects 4 pods that this one selects too/),
        fix: expect.stringMatching(/^Change the pod labels of Deployment\/app-1 so/),
      },
      { code: 'SelectorOverlap', actor: 'Deployment/app-1' },
    ]);
  });

  test('many rivals and owners are one finding each', async () => {
    const [findings] = await findingsByHpa(overlapping(9));
    // 8 others, of which 3 are named; 8 x 2 pods. Its own 2 pods are on target.
    expect(findings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^8 other HPAs select pods .*: app-1, app-2, app-3 and 5 more\./),
      expect.stringMatching(
        /counts 16 pods of Deployment\/app-1, .* and 5 more, .* answer is 2\.$/,
      ),
    ]);
  });

  test('a broad selector shares with each narrow one only its pods', async () => {
    const items = fleet(3, (n) => ({ pods: busy(n + 1, '50m') }));
    items.find(({ kind }) => kind === 'Deployment').spec.selector = {
      matchExpressions: [{ key: 'app', operator: 'Exists' }],
    };
    const cases = casesOf(await snapshotOf(listFile(items)));
    expect(
      cases.map(({ rivals }) => rivals.map(({ hpa, sharedPods }) => `${hpa.name} ${sharedPods}`)),
    ).toEqual([['app-1 2', 'app-2 3'], ['app-0 2'], ['app-0 3']]);
  });

  test("others' missing requests are one finding, beside that of its own pods", async () => {
    const [findings] = await findingsByHpa(overlapping(9, { requests: null }));
    expect(findings.filter(({ code }) => code === 'MissingRequests')).toMatchObject([
      { actor: 'Deployment/app-0', message: expect.stringMatching(/^Container app of app-0-a/) },
      {
        message: expect.stringMatching(/^16 pods of /),
        fix: expect.stringMatching(/their labels/),
      },
    ]);
  });

  test('many manifests with one set of labels are one finding', async () => {
    const manifests = times(9, (n) => {
      const scenario = { name: `app-${n}`, selects: 'shared' };
      return [hpaOf(scenario), { ...workloadOf(scenario), status: undefined }];
    });
    const [findings] = await findingsByHpa(manifests.flat());
    expect(findings.filter(({ code }) => code === 'SelectorOverlap')).toMatchObject([
      { evidence: ['selector app=shared matches the pod labels of 8 other workloads'] },
    ]);
  });

  const onOneTarget = () => fleet(6, () => ({ targetRef: { name: 'app-0' } }));

  test('many HPAs that were copied with their target are each pointed at their own', async () => {
    const fixes = (await findingsByHpa(onOneTarget())).flat().map(({ fix }) => fix);
    const repointed = fixes.flatMap((fix) => /hpa\/(\S+) .*"name":"\1"/.exec(fix)?.[1] ?? []);
    expect(repointed).toEqual(['app-1', 'app-2', 'app-3', 'app-4', 'app-5']);
    expect(fixes.join()).not.toContain('delete');
  });

  test('following every fix of many HPAs on one target leaves one', async () => {
    const isOther = ({ kind, metadata }) => kind === 'Deployment' && metadata.name !== 'app-0';
    const all = await findingsByHpa(onOneTarget().filter((item) => !isOther(item)));
    const deleted = all.flat().flatMap(({ fix }) => /delete hpa\/(\S+)/.exec(fix)?.[1] ?? []);
    expect(deleted).toEqual(['app-1', 'app-2', 'app-3', 'app-4', 'app-5']);
  });
});

describe('one cause of many HPAs', () => {
  const names = times(5, (n) => `shop/app-${n}`).join(', ');
  const apiService = object('apiregistration.k8s.io/v1', 'APIService', 'v1beta1.metrics.k8s.io', {
    spec: { group: 'metrics.k8s.io', service: { namespace: 'kube-system', name: 'metrics' } },
    status: { conditions: [{ type: 'Available', status: 'False', reason: 'MissingEndpoints' }] },
  });
  delete apiService.metadata.namespace;
  const outage = (url, response) =>
    url.pathname.startsWith('/apis/metrics') && response.json({ message: 'down' }, 503);

  test('a metrics outage is printed once, whatever the metric; JSON and wide keep each', async () => {
    const hpas = fleet(5, (n) => ({
      metrics: [n % 2 ? cpu(50) : resource('memory', 50)],
      status: undefined,
    }));
    const server = await fakeServer([...hpas, apiService], outage);
    const { code, stdout } = await server.plugin('conflicts');
    expect(code).toBe(3);
    expect(occurrences(stdout, 'is unavailable (MissingEndpoints)')).toBe(1);
    expect(unwrapped(stdout)).toContain(`HPAs ${names} Evidence`);
    const { items } = JSON.parse((await server.plugin('conflicts', '-ojson')).stdout);
    expect(items.map(({ name }) => `shop/${name}`).join(', ')).toBe(names);
    const wide = await server.plugin('conflicts', '-owide');
    expect(occurrences(wide.stdout, 'error MetricsApiUnavailable')).toBe(5);
  });

  test('each full node group is printed once', async () => {
    const health = { cloudProviderTarget: 3, minSize: 1, maxSize: 3 };
    const nodeGroups = ['east', 'west'].map((name) => ({ name, health }));
    const status = object('v1', 'ConfigMap', 'cluster-autoscaler-status', {
      data: { status: JSON.stringify({ autoscalerStatus: 'Running', nodeGroups }) },
    });
    const pods = [...busy(1, '50m'), { phase: 'Pending', unschedulable: 'Insufficient cpu' }];
    const file = listFile([...fleet(5, () => ({ pods })), status]);
    const { stdout } = await plugin(['conflicts', '-f', file]);
    const parts = [
      'NodeGroupAtMax node group east',
      'NodeGroupAtMax node group west',
      'PodsUnschedulable',
    ];
    expect(parts.map((part) => occurrences(stdout, part))).toEqual([1, 1, 1]);
    expect(occurrences(stdout, names)).toBe(3);
  });

  test('the reason that many targets were not read is given once', async () => {
    const server = await fakeServer(
      fleet(5),
      (url, response) =>
        url.pathname.includes('deployments') && response.json({ message: 'no etcd' }, 500),
    );
    expect(occurrences((await server.plugin('conflicts')).stdout, 'no etcd')).toBe(1);
  });
});

test('repeats are a fight only where no other rescale lies between them', async () => {
  const status = { ...statusOf(4, 4, 50), lastScaleTime: ago(10) };
  const codes = async (...others) => (await found({ status, others })).map(({ code }) => code);
  // 4 rescales to one size, less 1 to another in between, leave 3 unexplained. Less 3, only 1.
  const repeats = rescaled(4, 4, 100, 10);
  expect(await codes(repeats, rescaled(5, 1, 50, 50))).toEqual(['ReplicasOverwritten']);
  expect(await codes(repeats, rescaled(5, 3, 90, 20))).toEqual([]);
  expect(await codes(repeats, rescaled(5, 3, 900, 101))).toEqual(['ReplicasOverwritten']);
  expect(await codes(repeats, rescaled(5, 3, 900, 100))).toEqual([]);
});
