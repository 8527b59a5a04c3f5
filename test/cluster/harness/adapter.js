// The three metrics APIs, and OpenShift's DeploymentConfigs, served behind the real aggregator.
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { listen } from '../../support/certificates.js';

function selects(selector, labels = {}) {
  return (selector?.match(/[^,(]+(\([^)]*\))?/g) ?? []).every((term) => {
    const [, key, values] = /^(\S+?)(?:=| in \()([^)]*)/.exec(term) ?? [];
    return values?.split(',').includes(labels[key]);
  });
}

const failure = (code, message) => ({
  code,
  body: {
    apiVersion: 'v1',
    kind: 'Status',
    status: 'Failure',
    code,
    message,
    reason: code === 404 ? 'NotFound' : 'InternalError',
  },
});
const listed = (name, kind, more) => ({
  name,
  singularName: '',
  namespaced: true,
  kind,
  verbs: ['get', 'list'],
  ...more,
});

const DISCOVERY = {
  'metrics.k8s.io': [listed('pods', 'PodMetrics')],
  'custom.metrics.k8s.io': [listed('pods/requests', 'MetricValueList')],
  'external.metrics.k8s.io': [listed('queue', 'ExternalMetricValueList')],
  'apps.openshift.io': [
    listed('deploymentconfigs', 'DeploymentConfig'),
    listed('deploymentconfigs/scale', 'Scale', {
      group: 'extensions',
      version: 'v1beta1',
      verbs: ['get', 'update'],
    }),
  ],
};

export class Adapter {
  /** namespace, then pod name, to its PodMetrics. */
  samples = new Map();
  /** "namespace/metric" to entries of {value, labels, pod, about}, or to an HTTP status. */
  values = new Map();
  deploymentConfigs = new Map();
  /** API groups whose metrics requests are never answered, or answered with this status. */
  faults = new Map();
  /** Called with each request's URL and user before it is answered. */
  onRequest;

  async start(identity) {
    this.server = https.createServer(identity, async (request, response) => {
      const url = new URL(request.url, 'https://localhost');
      await this.onRequest?.(url, request.headers['user-agent'] ?? '');
      const answer = this.answer(url, request.method === 'PUT' && JSON.parse(await text(request)));
      if (!answer) return;
      response.writeHead(answer.code ?? 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(answer.body));
    });
    this.server.keepAliveTimeout = 0;
    this.port = await listen(this.server);
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  setSample(sample) {
    const { namespace, name } = sample.metadata;
    if (!this.samples.has(namespace)) this.samples.set(namespace, new Map());
    this.samples.get(namespace).set(name, sample);
  }

  answer({ pathname, searchParams }, update) {
    const [, root, group, version, ...rest] = pathname.split('/').map(decodeURIComponent);
    if (root !== 'apis' || !version) return failure(404, 'not found');
    const apiVersion = `${group}/${version}`;
    if (rest.length === 0)
      return {
        body: {
          kind: 'APIResourceList',
          apiVersion: 'v1',
          groupVersion: apiVersion,
          resources: DISCOVERY[group],
        },
      };
    const fault = this.faults.get(group);
    if (fault) return fault === 'hang' ? undefined : failure(fault, 'the adapter is down');
    const namespace = rest[0] === 'namespaces' ? rest.splice(0, 2)[1] : undefined;
    const list = (kind, items) => ({ body: { apiVersion, kind, metadata: {}, items } });
    const labelSelector = searchParams.get('labelSelector');
    if (group === 'apps.openshift.io') return this.deploymentConfig(namespace, rest, update);
    if (group === 'metrics.k8s.io') {
      const namespaces = namespace
        ? [this.samples.get(namespace) ?? new Map()]
        : [...this.samples.values()];
      const all = namespaces.flatMap((byName) => [...byName.values()]);
      return list(
        'PodMetricsList',
        all.filter(({ metadata }) => selects(labelSelector, metadata.labels)),
      );
    }
    const name = rest.pop();
    const entries = this.values.get(`${namespace}/${name}`) ?? 404;
    if (typeof entries === 'number')
      return failure(entries, `the server could not find the metric ${name}`);
    const timestamp = new Date().toISOString();
    if (group === 'external.metrics.k8s.io') {
      const found = entries.filter(({ labels }) => selects(labelSelector, labels));
      return list(
        'ExternalMetricValueList',
        found.map(({ value, labels = {} }) => ({
          metricName: name,
          metricLabels: labels,
          timestamp,
          value,
        })),
      );
    }
    const found = entries.filter(
      ({ about, pod, labels }) =>
        selects(searchParams.get('metricLabelSelector'), labels) &&
        (pod ? rest[1] === '*' && selects(labelSelector, pod.labels) : about === rest.join('/')),
    );
    const identity = version === 'v1beta1' ? { metricName: name } : { metric: { name } };
    return list(
      'MetricValueList',
      found.map(({ value, pod }) => ({
        describedObject: { kind: 'Pod', name: pod?.name, namespace },
        ...identity,
        timestamp,
        value,
      })),
    );
  }

  deploymentConfig(namespace, [, name, subresource], update) {
    if (!name)
      return {
        body: {
          apiVersion: 'apps.openshift.io/v1',
          kind: 'DeploymentConfigList',
          metadata: {},
          items: [],
        },
      };
    const config = this.deploymentConfigs.get(`${namespace}/${name}`);
    if (!config) return failure(404, `deploymentconfigs.apps.openshift.io "${name}" not found`);
    if (!subresource) return { body: config };
    if (update) config.spec.replicas = update.spec.replicas ?? 0;
    const selector = { ...config.spec.selector, deploymentconfig: name };
    const targetSelector = Object.entries(selector)
      .map((pair) => pair.join('='))
      .join(',');
    return {
      body: {
        apiVersion: 'extensions/v1beta1',
        kind: 'Scale',
        metadata: { name, namespace },
        spec: { replicas: config.spec.replicas },
        status: { replicas: config.status.replicas, selector, targetSelector },
      },
    };
  }
}
