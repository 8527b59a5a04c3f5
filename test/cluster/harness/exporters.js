// Stands in for kube-state-metrics and cAdvisor. Each function gives [series, value] pairs.
//
// Names and labels were compared with real scrapes, elastic/beats's ksm.v2.19.1.plain and
// DataDog/datadog-agent's cadvisor_metrics_1_21.txt, and with kube-state-metrics's own tests.
//
// A workload is { hpa, replicas, pods }, where `hpa` is the API object. A pod is
// { name, owner, created, readySince, containers }, and a container
// { name, requests, cpuSeconds, memory, restarts }. Times are epoch milliseconds.

const SUFFIXES = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
};
const TARGET_TYPES = { value: 'value', averageUtilization: 'utilization', averageValue: 'average' };

export function numberOf(quantity) {
  const [, digits, suffix] = /^([-\d.e]+?)([a-zA-Z]*)$/.exec(quantity);
  return Math.round(Number(digits) * (SUFFIXES[suffix] ?? 1) * 1000) / 1000;
}

function metricRows(prefix, metrics, field) {
  return (metrics ?? []).flatMap(({ type, ...sources }) => {
    const [source] = Object.values(sources);
    if (!type) return [];
    const labels = `metric_name="${source.name ?? source.metric.name}",container="${source.container ?? ''}"`;
    return Object.entries(TARGET_TYPES).flatMap(([key, name]) =>
      source[field][key] === undefined
        ? []
        : [[`${prefix},${labels},metric_target_type="${name}"}`, numberOf(source[field][key])]],
    );
  });
}

function oneOf(prefix, label, choices, actual) {
  return choices.map((choice) => [`${prefix},${label}="${choice}"}`, Number(choice === actual)]);
}

function hpaRows({ metadata, spec, status = {} }) {
  const open = (suffix) =>
    `kube_horizontalpodautoscaler_${suffix}{namespace="${metadata.namespace}",horizontalpodautoscaler="${metadata.name}"`;
  return [
    [
      `${open('info')},scaletargetref_kind="${spec.scaleTargetRef.kind}",scaletargetref_name="${spec.scaleTargetRef.name}"}`,
      1,
    ],
    [`${open('spec_min_replicas')}}`, spec.minReplicas],
    [`${open('spec_max_replicas')}}`, spec.maxReplicas],
    [`${open('status_current_replicas')}}`, status.currentReplicas ?? 0],
    [`${open('status_desired_replicas')}}`, status.desiredReplicas ?? 0],
    ...metricRows(open('spec_target_metric'), spec.metrics, 'target'),
    ...metricRows(open('status_target_metric'), status.currentMetrics, 'current'),
    ...(status.conditions ?? []).flatMap(({ type, status: value }) =>
      oneOf(
        `${open('status_condition')},condition="${type}"`,
        'status',
        ['true', 'false', 'unknown'],
        value.toLowerCase(),
      ),
    ),
  ];
}

function workloadRows({ hpa, replicas, pods }) {
  const { kind, name } = hpa.spec.scaleTargetRef;
  const { namespace } = hpa.metadata;
  const label = kind.toLowerCase();
  const wanted = { Deployment: 'spec_replicas', StatefulSet: 'replicas' }[kind];
  const row = (suffix, value) => [
    `kube_${label}_${suffix}{namespace="${namespace}",${label}="${name}"}`,
    value,
  ];
  const sets = new Set(
    pods.flatMap(({ owner }) => (owner.kind === 'ReplicaSet' ? owner.name : [])),
  );
  return [
    ...(wanted
      ? [
          row(wanted, replicas),
          row('status_replicas', pods.length),
          row('status_replicas_ready', pods.filter(({ readySince }) => readySince).length),
        ]
      : []),
    ...[...sets].map((set) => [
      `kube_replicaset_owner{namespace="${namespace}",replicaset="${set}",owner_kind="${kind}",owner_name="${name}",owner_is_controller="true"}`,
      1,
    ]),
  ];
}

function podRows(namespace, { name, owner, created, readySince, containers }) {
  const open = (suffix) =>
    `kube_pod_${suffix}{namespace="${namespace}",pod="${name}",uid="uid-${name}-${created}"`;
  const seconds = (time) => Math.floor(time / 1000);
  return [
    [
      `${open('owner')},owner_kind="${owner.kind}",owner_name="${owner.name}",owner_is_controller="true"}`,
      1,
    ],
    [`${open('created')}}`, seconds(created)],
    [`${open('start_time')}}`, seconds(created)],
    ...(readySince ? [[`${open('status_ready_time')}}`, seconds(readySince)]] : []),
    ...oneOf(
      open('status_phase'),
      'phase',
      ['Pending', 'Running'],
      readySince ? 'Running' : 'Pending',
    ),
    ...oneOf(open('status_ready'), 'condition', ['true', 'false'], String(Boolean(readySince))),
    ...containers.flatMap(({ name: container, requests, restarts = 0 }) => [
      [`${open('container_status_restarts_total')},container="${container}"}`, restarts],
      ...Object.entries(requests).map(([resource, amount]) => [
        `${open('container_resource_requests')},container="${container}",node="node-1",resource="${resource}",unit="${resource === 'cpu' ? 'core' : 'byte'}"}`,
        numberOf(amount),
      ]),
    ]),
  ];
}

export function kubeStateMetrics(workload) {
  const { hpa, pods } = workload;
  return [
    ...hpaRows(hpa),
    ...workloadRows(workload),
    ...pods.flatMap((pod) => podRows(hpa.metadata.namespace, pod)),
  ];
}

/** A restarted container has another id, and so starts another series. */
export function cadvisor({ hpa, pods }) {
  return pods.flatMap(({ name: pod, created, readySince, containers }) =>
    (readySince ? containers : []).flatMap(({ name, cpuSeconds, memory, restarts = 0 }) => {
      const labels = `namespace="${hpa.metadata.namespace}",pod="${pod}",container="${name}",id="/kubepods/${pod}-${created}/${name}-${restarts}",image="app",name="${name}-${restarts}"`;
      return [
        [`container_cpu_usage_seconds_total{${labels},cpu="total"}`, cpuSeconds],
        [`container_memory_working_set_bytes{${labels}}`, memory],
      ];
    }),
  );
}

/** The families that OpenShift's minimal collection profile keeps, of those above. */
export const MINIMAL_PROFILE =
  'container_.*|kube_horizontalpodautoscaler_(spec_m..|status_current|status_desired)_replicas|kube_deployment_spec_replicas|kube_statefulset_replicas|kube_replicaset_owner|kube_pod_(owner|status_phase|status_ready|container_resource_requests|container_status_restarts_total)';

export const exposition = (rows, time = '') =>
  rows.map(([series, value]) => `${series} ${value} ${time}`.trimEnd() + '\n').join('');

export function labelsOf(series) {
  const pairs = [...series.matchAll(/(\w+)="([^"]*)"/g)].map(([, name, value]) => [name, value]);
  return { __name__: series.slice(0, series.indexOf('{')), ...Object.fromEntries(pairs) };
}
