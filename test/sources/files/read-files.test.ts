import { truncateSync } from 'node:fs';
import yaml from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { explainAll, NOW, snapshotOf } from '../../support/analyse.js';
import { busy, dumpOf } from '../../support/objects.js';
import { plugin, succeed, tempDirectory, tempFile } from '../../support/run.js';
import { validated } from '../../support/schema.js';

const described = async (content) =>
  validated(
    JSON.parse(
      await succeed(plugin(['describe', '-f', tempFile('hpa.yaml', content), '-o', 'json'])),
    ),
  ).items[0];
const manifest = (apiVersion, spec) =>
  `apiVersion: ${apiVersion}\nkind: HorizontalPodAutoscaler\nmetadata:\n  name: web\nspec:\n${spec.map((line) => `  ${line}\n`).join('')}`;
const TARGET = 'scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}';
const v2 = (...spec) => manifest('autoscaling/v2', [TARGET, ...spec]);
const memory = (value) => [
  'metrics:',
  '- type: Resource',
  '  resource:',
  '    name: memory',
  '    target:',
  '      type: AverageValue',
  `      averageValue: ${value}`,
];

describe('HPA versions', () => {
  const old = (...spec) =>
    manifest('extensions/v1beta1', [
      ...spec,
      'maxReplicas: 10',
      'scaleRef: {kind: ReplicationController, name: php-apache, namespace: default}',
      'cpuUtilization: {targetPercentage: 10}',
    ]);

  test('bug 1277815: the minimum is a plain integer', async () => {
    expect(await described(old('minReplicas: 1'))).toMatchObject({
      minReplicas: 1,
      minReplicasDefaulted: false,
      maxReplicas: 10,
      target: { kind: 'ReplicationController', name: 'php-apache' },
      metrics: [{ target: { text: '10%' } }],
    });
    expect(await succeed(plugin(['describe', '-f', '-'], { input: old() }))).toMatch(
      /^Min replicas: +1 \(default\)\nMax replicas: +10$/m,
    );
    const refused = await plugin(['describe', '-f', '-'], {
      input: old('minReplicas: 859533940640'),
    });
    expect(refused).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(
        /stdin:6: .*spec\.minReplicas is 859533940640.*2147483647 \(int32\)/,
      ),
    });
  });

  test('v1 without a target gets cpu 80%, and v2beta2 its behavior defaults', async () => {
    expect(
      (await described(manifest('autoscaling/v1', [TARGET, 'maxReplicas: 3']))).metrics,
    ).toMatchObject([{ name: 'cpu', target: { value: 80 } }]);
    const { behavior } = await described(
      manifest('autoscaling/v2beta2', [
        TARGET,
        'maxReplicas: 3',
        'behavior: {scaleUp: {selectPolicy: Min}}',
      ]),
    );
    expect(behavior.scaleUp).toMatchObject({
      selectPolicy: 'Min',
      policies: [{ value: 4 }, { value: 100 }],
      defaults: ['stabilizationWindowSeconds', 'policies', 'tolerance'],
    });
  });

  test('v2beta1 metrics keep their meaning', async () => {
    const metrics = [
      { type: 'Resource', resource: { name: 'cpu', targetAverageUtilization: 60 } },
      { type: 'Pods', pods: { metricName: 'rps', targetAverageValue: 5 } },
      {
        type: 'Object',
        object: {
          target: { kind: 'Service', name: 's' },
          metricName: 'hits',
          targetValue: '0',
          averageValue: '7',
        },
      },
      {
        type: 'External',
        external: {
          metricName: 'queue',
          metricSelector: { matchLabels: { a: 'b' } },
          targetValue: '1k',
        },
      },
    ];
    const item = await described(
      manifest('autoscaling/v2beta1', [
        TARGET,
        'maxReplicas: 3',
        `metrics: ${JSON.stringify(metrics)}`,
      ]),
    );
    expect(
      item.metrics.map(
        ({ label, selector = '', targetType, target }) =>
          `${label}{${selector}} ${targetType} ${target.text}`,
      ),
    ).toEqual([
      'cpu{} Utilization 60%',
      'rps{} AverageValue 5',
      'hits on Service/s{} AverageValue 7',
      'queue{a=b} Value 1000',
    ]);
  });
});

describe('a file as people save it', () => {
  const clean = v2('maxReplicas: 10', ...memory('"1048576"'));
  const windows = `\ufeff${clean.replaceAll('\n', '\r\n')}`;
  test.each([
    ['a BOM and CRLF', windows],
    ['UTF-16LE', Buffer.from(windows, 'utf16le')],
    ['UTF-16BE', Buffer.from(windows, 'utf16le').swap16()],
    ['comments and empty documents', `---\n# Source: chart/a.yaml\n---\n${clean}---\n\n---\n`],
    ['a number as the quantity', v2('maxReplicas: 10', ...memory('1.048576e+06'))],
    ['anchors and merges', `x: &most {maxReplicas: 10}\n${v2('<<: *most', ...memory('1Mi'))}`],
    ['JSON with a BOM', `\ufeff${JSON.stringify(yaml.load(clean))}`],
    [
      'other objects around it',
      `kind: ConfigMap\ndata: {alert: "{{ $labels.pod }}"}\n---\n${clean}`,
    ],
  ])('%s', async (_, content) => {
    expect(await described(content)).toMatchObject({
      name: 'web',
      maxReplicas: 10,
      metrics: [{ target: { text: '1Mi', value: 2 ** 20 } }],
    });
  });
});

describe('a bad file is refused with its place', () => {
  const bomb = [
    'a0: &a0 [x, x]',
    ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
  ].join('\n');
  test.each([
    [
      v2('minReplicas: 5', 'maxReplicas: 3'),
      /hpa\.yaml:7: .*spec\.minReplicas is 5, above maxReplicas \(3\)/,
    ],
    [
      `kind: Service\n---\n${v2('maxReplicas: 2147483648')}`,
      /hpa\.yaml:9: .*spec\.maxReplicas is 2147483648/,
    ],
    [
      v2('maxReplicas: 3', ...memory('512MB')),
      /hpa\.yaml:14: .*spec\.metrics\[0\]\.resource\.target\.averageValue is "512MB", not a quantity/,
    ],
    [v2(), /hpa\.yaml:5: .*spec\.maxReplicas is missing/],
    [
      v2('maxReplicas: {{ .Values.max }}'),
      /hpa\.yaml:7: spec\.maxReplicas is an unrendered template/,
    ],
    [v2('maxReplicas: ${MAX}'), /hpa\.yaml:7: spec\.maxReplicas is an unrendered template/],
    [
      `{{- if .Values.on }}\n${v2('maxReplicas: 3')}{{- end }}`,
      /hpa\.yaml:1: this is an unrendered template/,
    ],
    [
      v2('maxReplicas: 3').replace('name: web', 'name: "{{ .Release.Name }}"'),
      /hpa\.yaml:4: metadata\.name is an unrendered template/,
    ],
    [v2('maxReplicas: 3', '\tminReplicas: 1'), /hpa\.yaml:8: not valid YAML/],
    [
      JSON.stringify(yaml.load(v2('maxReplicas: -1')), null, 2),
      /hpa\.yaml:13: .*spec\.maxReplicas is -1/,
    ],
    [
      v2('maxReplicas: 3', 'targetCPUUtilizationPercentage: 30'),
      /hpa\.yaml:8: .*is not a field of autoscaling\/v2/,
    ],
    [v2('maxReplicas: 3', 'minreplicas: 2'), /hpa\.yaml:8: .*did you mean minReplicas/],
    [v2('maxReplicas: "3"'), /without quotes/],
    [bomb, /aliases expand to more than the limit/],
    ['a: &a [*a]', /aliases expand to more than the limit/],
    ['NAME  REFERENCE  TARGETS\n', /holds no Kubernetes objects/],
    ['{"apiVersion":"kubectl-hpa/v1","kind":"Snapshot","formatVersion":99}', /format version 99/],
  ])('%#: %2$s', async (content, message) => {
    await expect(snapshotOf(tempFile('hpa.yaml', content))).rejects.toThrow(message);
  });

  test('past the size limit', async () => {
    const file = tempFile('huge.yaml', '');
    truncateSync(file, 401 * 2 ** 20);
    await expect(snapshotOf(file)).rejects.toThrow('limit of 400 MiB');
  });
});

describe('a file of an extreme shape', () => {
  const hpa = JSON.stringify(yaml.load(v2('maxReplicas: 3')));
  const inLists = (depth) =>
    `${'{"kind":"List","items":['.repeat(depth)}${hpa}${']}'.repeat(depth)}`;
  const wrapped = (inner) => `${'['.repeat(150)}${inner}${']'.repeat(150)}`;
  const chain = Array.from({ length: 80 }, (_, n) => `- &a${n + 1} ${wrapped(`*a${n}`)}`);

  test.each([
    ['Lists in JSON', inLists(20_000)],
    ['Lists in YAML', `# flow style\n${inLists(20_000)}`],
    ['a second JSON document', `{}\n${inLists(20_000)}`],
    ['brackets that never close', '['.repeat(2 ** 20)],
    ['block sequences', '- '.repeat(20_000)],
    ['aliases', ['- &a0 x', ...chain].join('\n')],
  ])('is refused for nesting: %s', async (_, content) => {
    await expect(snapshotOf(tempFile('deep.yaml', content))).rejects.toThrow(
      'nested deeper than the limit of 200 levels',
    );
  });

  test.each([
    ['within the depth limit', inLists(90)],
    ['with brackets in a string', hpa.replace('{', `{"note":"\\"${'['.repeat(300)}",`)],
    ['with a character that only JSON allows', hpa.replace('{', '{"note":"\u007f",')],
    // Quadratic code would take many minutes over this.
    ['with a million blank lines', `{}${'\n'.repeat(2 ** 20)}${hpa}`],
    ['between logs', `{}\n==== START logs for a\n{ x==== END logs for a\n${hpa}`],
  ])('is read %s', async (_, content) => {
    expect((await snapshotOf(tempFile('odd.json', content))).selected).toEqual(['default/web']);
  });

  test('is refused for logs that never end', async () => {
    const file = tempFile('dump.json', `${hpa}\n${'==== START logs for a\n'.repeat(400_000)}`);
    await expect(snapshotOf(file)).rejects.toThrow('dump.json:2:');
  });

  test('is refused for a line too long', async () => {
    const file = tempFile('long.yaml', `a: 1\nb: ${'x'.repeat(17 * 2 ** 20)}`);
    await expect(snapshotOf(file)).rejects.toThrow(/long\.yaml:2: .* limit of 16 MiB/);
  });

  test
    .skipIf(process.platform === 'win32')
    .each(['describe -f /dev/zero', 'simulate -f examples/starting-pods.json --load /dev/zero'])(
    'is refused if it has no end: %s',
    async (command) => {
      expect(await plugin(command.split(' '))).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('limit of 400 MiB'),
      });
    },
  );
});

test('a must-gather tree is read at its own time, and unrelated files are passed over', async () => {
  // The two young pods count as 0 only while the clock is the dump's.
  const { items } = dumpOf(
    { pods: [...busy(2, '100m'), ...busy(2, '900m', { age: 20, readyAfter: 15 })] },
    NOW,
  );
  const root = tempDirectory();
  const put = (name, content) =>
    tempFile(
      `namespaces/shop/${name}`,
      typeof content === 'string' ? content : yaml.dump(content, { skipInvalid: true }),
      root,
    );
  for (const kind of ['HorizontalPodAutoscaler', 'Deployment', 'Pod', 'PodMetrics']) {
    const ofKind = items.filter((item) => item.kind === kind);
    put(`core/${kind}.yaml`, {
      apiVersion: ofKind[0].apiVersion,
      kind: `${kind}List`,
      items: ofKind.map(({ kind, apiVersion, ...item }) => item),
    });
  }
  put('pods/web-a/web-a.yaml', items[2]);
  put('pods/web-a/app/logs/current.log', 'kind: Pod {{{');
  put('broken.yaml', 'kind: [unclosed');
  put('notes.json', '{"a": 1}');
  const snapshot = await snapshotOf(root);
  expect(snapshot.capturedAt).toBe(NOW);
  expect(explainAll(snapshot)).toMatchObject([
    { reason: 'UnreadyPods', desiredReplicas: 4, certainty: 'Exact' },
  ]);
});

test('a snapshot of format version 1 opens whole', async () => {
  const [item] = explainAll(await snapshotOf('test/fixtures/formats/snapshot-1.json'));
  expect(item).toMatchObject({
    reason: 'UnreadyPods',
    desiredReplicas: 4,
    agreement: { state: 'Agrees' },
    lastChange: { to: 4 },
  });
});
