// Seeded scenarios that reach every branch of the decision.
import {
  containerResource,
  external,
  HOURS,
  objectMetric,
  podsMetric,
  resource,
} from '../../support/objects.js';
import { seeded, times } from '../../support/random.js';

const KINDS = [
  'Deployment',
  'Deployment',
  'Deployment',
  'StatefulSet',
  'ReplicaSet',
  'ReplicationController',
  'DeploymentConfig',
  'Rollout',
  'Widget',
];

export function randomRules({ int, chance, pick }, { windows, periods, tolerances = [] }) {
  const policy = () =>
    chance(0.5)
      ? { type: 'Pods', value: int(1, 4), periodSeconds: pick(periods) }
      : {
          type: 'Percent',
          value: pick([10, 20, 30, 33, 50, 70, 90, 100, 200]),
          periodSeconds: pick(periods),
        };
  return {
    ...(chance(0.8) && { stabilizationWindowSeconds: pick(windows) }),
    ...(chance(0.5) && { selectPolicy: pick(['Max', 'Max', 'Min', 'Min', 'Min', 'Disabled']) }),
    ...(chance(0.7) && { policies: times(int(1, 2), policy) }),
    ...(tolerances.length > 0 && chance(0.5) && { tolerance: pick(tolerances) }),
  };
}

/** Ages stay minutes away from the initialization periods in use, so that run time cannot matter. */
function podState({ pick, chance }, calm) {
  if (chance(calm)) return {};
  return pick([
    { phase: 'Pending' },
    { phase: 'Pending', ready: null, noStartTime: true, unmeasured: true },
    { phase: 'Failed' },
    { phase: 'Succeeded', unmeasured: true },
    { phase: 'Unknown', ready: 'Unknown' },
    { terminating: true },
    { unmeasured: true },
    { unmeasured: true },
    { unmeasured: true, emptySample: true },
    { unlisted: true },
    { ready: null },
    { noStartTime: true },
    { age: 20, ready: 'False', readyAfter: 0 },
    { age: 20, ready: 'False', readyAfter: 0 },
    { age: 40, ready: 'Unknown', readyAfter: 0 },
    ...[29, 30, 31].map((ready) => ({ age: 40, readyAfter: 40 - ready })),
    { age: 40, readyAfter: 20, window: '15.5s' },
    { age: 600, ready: 'False', readyAfter: 500 },
    { age: 600, readyAfter: 590 },
    ...[0, 29, 30, 45, HOURS - 60].map((readyAfter) => ({ ready: 'False', readyAfter })),
    { owner: ['Job', 'migrate'] },
  ]);
}

function podsOf(random, count, load, features) {
  const { int, chance, pick } = random;
  const calm = pick([1, 1, 0.8, 0.5]);
  const exact = chance(0.4);
  const level = (request) => (exact ? request * load : request * load * (int(60, 140) / 100));
  const usage = (milli, mebi) => ({
    cpu: exact ? `${Math.round(level(milli))}m` : `${Math.round(level(milli) * 1e6) + int(0, 9)}n`,
    memory: `${Math.round(level(mebi) * 1024)}Ki`,
  });
  const extras = pick([
    [],
    [],
    ['proxy'],
    ...(features.sidecars ? [['sidecar'], ['sidecar', 'setup']] : [['setup']]),
  ]);
  const podLevel =
    features.podLevel &&
    chance(0.2) &&
    pick([{ cpu: '1' }, { memory: '1Gi' }, { cpu: '900m', memory: '900Mi' }]);
  const flaw = pick([
    ...times(12, () => undefined),
    'noRequest',
    'zeroRequests',
    'noContainer',
    'noResource',
    'extraInSample',
    'notInSpec',
  ]);
  return times(count, (index) => {
    const { unmeasured, ...state } = podState(random, calm);
    const flawed = (name) => flaw === name && index === count - 1;
    const [milli, mebi] = exact ? [100, 100] : [pick([100, 100, 250, 333]), pick([64, 100, 256])];
    const container = (name, more) => ({
      name,
      requests:
        flaw === 'zeroRequests'
          ? { cpu: '0', memory: '0' }
          : { cpu: `${milli}m`, memory: `${mebi}Mi` },
      usage: unmeasured ? undefined : usage(milli, mebi),
      ...more,
    });
    const containers = [
      container(flawed('notInSpec') ? 'other' : 'app', {
        ...(flawed('noResource') && { usage: { memory: '1Mi' } }),
        ...(flawed('noContainer') && extras.length > 0 && { usage: undefined }),
      }),
      ...extras.map((name) =>
        container(name, {
          sidecar: name === 'sidecar',
          ...(name === 'setup' && { init: true, usage: undefined }),
        }),
      ),
      ...(flawed('extraInSample') ? [container('debugger', { onlyInSample: true })] : []),
    ];
    if (flawed('noRequest')) containers.at(-1).requests = null;
    const overhead = podLevel && chance(0.3) && { runtimeClassName: 'sandbox' };
    return {
      ...state,
      containers,
      podRequests: podLevel || undefined,
      spec: overhead || undefined,
      rate: unmeasured ? undefined : level(100),
    };
  });
}

function metricOf(random, scenario, index, target, load, features) {
  const { int, chance, pick } = random;
  const name = `${scenario.name}-m${index}`;
  const selector = chance(0.3) ? { matchLabels: { verb: 'GET' } } : undefined;
  const kinds = [
    'cpu',
    'cpu',
    'cpu',
    'memory',
    'average',
    'pods',
    'object',
    'external',
    ...(features.containerMetrics ? ['container'] : []),
  ];
  const kind = scenario.min === 0 && index === 0 ? pick(['object', 'external']) : pick(kinds);
  if (kind === 'cpu' || kind === 'memory') return resource(kind, target);
  if (kind === 'average')
    return chance(0.5)
      ? resource('cpu', `${target}m`, 'AverageValue')
      : resource('memory', `${target}Mi`, 'AverageValue');
  if (kind === 'container') {
    const container = pick(['app', 'app', 'app', 'proxy', 'sidecar']);
    return chance(0.7)
      ? containerResource(pick(['cpu', 'memory']), container, target)
      : containerResource('cpu', container, `${target}m`, 'AverageValue');
  }
  const broken = chance(0.1) && pick([404, 500, []]);
  if (kind === 'pods') {
    if (broken) scenario.values[name] = broken;
    for (const pod of broken ? [] : scenario.pods) {
      if (pod.rate !== undefined)
        pod.custom = { ...pod.custom, [name]: `${Math.round(pod.rate * 1000)}m` };
    }
    return podsMetric(name, String(target), selector);
  }
  const type = pick(['Value', 'AverageValue']);
  const total = chance(0.03)
    ? 4e15
    : Math.round(load * 100_000 * (type === 'Value' ? 1 : scenario.statusReplicas || 1));
  const labels = { verb: 'GET' };
  const decoy = selector ? [{ value: '9999', labels: { verb: 'PUT' } }] : [];
  if (kind === 'external') {
    const part = int(0, Math.min(total, 50_000));
    scenario.values[name] = broken || [
      { value: `${total - part}m`, labels },
      { value: `${part}m`, labels },
      ...decoy,
    ];
    return external(chance(0.2) ? name.toUpperCase() : name, type, String(target), selector);
  }
  const [describedObject, about] = pick([
    [{ apiVersion: 'v1', kind: 'Service', name: 'front' }, 'services/front'],
    [
      { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', name: 'main' },
      'ingresses.networking.k8s.io/main',
    ],
    [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'db' }, 'deployments.apps/db'],
    [{ apiVersion: 'v1', kind: 'Namespace', name: 'elsewhere' }, 'metrics'],
    ...(chance(0.2) ? [[{ apiVersion: 'v1', kind: 'Nonsense', name: 'x' }, 'nonsenses/x']] : []),
  ]);
  const entry = { about, value: `${total}m`, labels };
  scenario.values[name] = broken || [
    entry,
    ...decoy.map((other) => ({ ...other, about })),
    ...(chance(0.04) ? [entry] : []),
  ];
  return objectMetric(name, describedObject, type, String(target), selector);
}

/** One scenario, and its rival where it has one. `features` says what the server accepts. */
export function generate(seed, features) {
  const random = seeded(seed);
  const { int, chance, pick } = random;
  const replicas = chance(0.05) ? 0 : pick([1, 2, 2, 3, 3, 4, 4, 5, 6, 10]);
  const target = pick([20, 50, 50, 50, 70, 80, 100, 150]);
  const edges = [1 - features.tolerance, 1 + features.tolerance, 0.95, 1.05];
  const ratio = pick([
    0,
    0.1,
    0.3,
    0.5,
    0.7,
    0.85,
    1,
    1,
    1.15,
    1.3,
    1.6,
    2,
    3,
    8,
    ...edges,
    ...edges,
  ]);
  const load = (ratio * target) / 100;
  const min =
    features.scaleToZero && chance(replicas === 0 ? 0.7 : 0.1)
      ? 0
      : pick([1, 1, 1, 1, 1, 1, 1, 2, 2, 3]);
  const drift = () => (chance(0.8) ? 0 : int(-2, 2));
  const scenario = {
    name: `s${seed}`,
    namespace: `n${Math.floor(seed / 25)}`,
    kind: pick(KINDS),
    setSelector: chance(0.1),
    replicas,
    statusReplicas: Math.max(0, replicas + drift()),
    min,
    max: Math.max(min, 1, replicas + pick([-1, 0, 0, 1, 2, 4, replicas, 10, 10, 30, 30, 30, 30])),
    pods: podsOf(random, Math.max(0, replicas + drift()), load, features),
    values: {},
  };
  scenario.metrics = times(pick([1, 1, 1, 2, 3]), (index) =>
    metricOf(
      random,
      scenario,
      index,
      index === 0 ? target : pick([target, target * 2, 40]),
      load,
      features,
    ),
  );
  if (chance(0.03) && min > 0) scenario.metrics = [];
  if (chance(0.5)) {
    const choices = {
      periods: [15, 60, 600],
      tolerances: features.perHpaTolerance ? ['0', '0.05', '0.3', '150m'] : [],
    };
    scenario.behavior = {
      ...(chance(0.7) && { scaleUp: randomRules(random, { ...choices, windows: [0, 0, 0, 60] }) }),
      ...(chance(0.8) && {
        scaleDown: randomRules(random, { ...choices, windows: [0, 0, 0, 300] }),
      }),
    };
  }
  const oddity = int(0, 99);
  if (oddity < 3)
    scenario.targetRef = pick([
      { name: 'absent' },
      { apiVersion: 'apps/v1', kind: 'Deploymnet' },
      { apiVersion: 'extensions/v1beta1', kind: 'Deployment' },
      { apiVersion: 'apps/v1', kind: 'DaemonSet' },
    ]);
  else if (oddity < 6)
    scenario.targetRef = { apiVersion: 'apps/v1beta2', kind: (scenario.kind = 'Deployment') };
  else if (scenario.kind === 'Widget' && chance(0.2))
    scenario.scaleSelector = pick(['', 'app in (', 'a b']);
  else if (oddity < 9) {
    const rival = {
      name: `${scenario.name}-rival`,
      namespace: scenario.namespace,
      selects: scenario.name,
      replicas: 2,
      isRival: true,
    };
    return [{ ...scenario, hasRival: true }, rival];
  }
  return [scenario];
}
