// Where clusters usually keep their Prometheus.
import { fieldsIn, listIn, textIn } from '../../util/json.ts';
import { compareText, unique } from '../../util/lists.ts';
import { ApiError } from '../cluster/api-error.ts';
import type { Client } from '../cluster/client.ts';
import { orError } from '../cluster/reader.ts';
import { parseAddress, type ServiceAddress } from './options.ts';

const MOST_CANDIDATES = 6;
const ROUTE = '/apis/route.openshift.io/v1/namespaces/openshift-monitoring/routes/thanos-querier';
const USUAL_NAMESPACES = ['monitoring', 'prometheus', 'observability', 'cattle-monitoring-system'];
/** For a user who may use the proxy but not list Services. */
const USUAL_SERVICES = [
  'svc/monitoring/prometheus-k8s:9090',
  'svc/monitoring/kube-prometheus-stack-prometheus:9090',
  'svc/monitoring/prometheus-operated:9090',
  'svc/monitoring/prometheus-server:80',
];
const QUERY_PORTS = [
  'http-web',
  'web',
  'http',
  'http-metrics',
  '9090',
  '8428',
  '8429',
  '8481',
  '10902',
];

interface Service {
  name: string;
  /** Its `app` and `app.kubernetes.io/name` labels. */
  apps: string[];
  component: string;
  labels: Record<string, unknown>;
}

const runs = ({ apps }: Service, pattern: RegExp): boolean => apps.some((app) => pattern.test(app));

/** Best first: a querier in front of several servers has their data, and keeps it for longer. */
const KINDS: { fits: (service: Service) => boolean; prefix?: string }[] = [
  {
    fits: (it) =>
      runs(it, /^thanos-quer(y|ier)$/) || (runs(it, /^thanos$/) && it.component === 'query'),
  },
  { fits: (it) => runs(it, /^(\S+-prometheus|prometheus-server)$/) },
  { fits: (it) => runs(it, /^prometheus$/) && ['', 'server', 'prometheus'].includes(it.component) },
  { fits: (it) => runs(it, /^(vmsingle|victoria-metrics-single)$/) },
  {
    fits: (it) => runs(it, /^vmselect$/) || it.component === 'vmselect',
    prefix: '/select/0/prometheus',
  },
  { fits: (it) => runs(it, /^mimir$/) && it.component === 'query-frontend', prefix: '/prometheus' },
  { fits: (it) => it.labels['operated-prometheus'] === 'true' },
  { fits: ({ name }) => /^prometheus(-k8s|-server|-operated)?$/.test(name) },
];

/** The port that queries go to, by its number, which is how a role names it. */
function queryPortOf(service: unknown): string | undefined {
  const ports = listIn(fieldsIn(fieldsIn(service).spec).ports).map(fieldsIn);
  const usual = QUERY_PORTS.map((wanted) =>
    ports.find(({ name, port }) => name === wanted || String(port) === wanted),
  );
  const port = (usual.find(Boolean) ?? ports[0])?.port;
  return typeof port === 'number' ? String(port) : undefined;
}

function asService(text: string): ServiceAddress[] {
  const address = parseAddress(text);
  return address && !(address instanceof URL) ? [address] : [];
}

/** Those in a namespace for monitoring come before a team's own. */
function candidatesAmong(services: unknown[]): ServiceAddress[] {
  const ranked = services.flatMap((object) => {
    const metadata = fieldsIn(fieldsIn(object).metadata);
    const labels = fieldsIn(metadata.labels);
    const [name = '', namespace = ''] = [textIn(metadata.name), textIn(metadata.namespace)];
    const apps = [labels.app, labels['app.kubernetes.io/name']].flatMap((app) => textIn(app) ?? []);
    const component = textIn(labels['app.kubernetes.io/component'] ?? labels.component) ?? '';
    const rank = KINDS.findIndex(({ fits }) => fits({ name, apps, component, labels }));
    if (rank < 0) return [];
    const port = queryPortOf(object);
    return {
      rank:
        rank +
        (/monitor|prometheus|observ|thanos|mimir|metrics/.test(namespace) ? 0 : KINDS.length),
      text: `svc/${namespace}/${name}${port ? `:${port}` : ''}${KINDS[rank]?.prefix ?? ''}`,
    };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank || compareText(a.text, b.text))
    .flatMap(({ text }) => asService(text))
    .slice(0, MOST_CANDIDATES);
}

async function listServices(client: Client, namespace?: string): Promise<unknown[] | undefined> {
  const place = namespace === undefined ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
  const list = await orError(client.get(`/api/v1${place}/services`));
  return list instanceof ApiError ? undefined : listIn(fieldsIn(list).items);
}

/** `guessed` says that Services could not be listed, so these may not exist. */
export async function likelyServices(
  client: Client,
  namespaces: string[],
): Promise<{ services: ServiceAddress[]; guessed: boolean }> {
  const all = await listServices(client);
  if (all) return { services: candidatesAmong(all), guessed: false };
  const places = unique([...USUAL_NAMESPACES, ...namespaces.slice(0, 1)]);
  const lists = await Promise.all(places.map((namespace) => listServices(client, namespace)));
  const services = candidatesAmong(lists.flatMap((list) => list ?? []));
  return services.length > 0
    ? { services, guessed: false }
    : { services: USUAL_SERVICES.flatMap(asService), guessed: true };
}

/** Without a port the proxy looks for an unnamed one, which few Services have. */
export async function withPort(service: ServiceAddress, client: Client): Promise<ServiceAddress> {
  if (service.port !== undefined) return service;
  const found = await orError(
    client.get(`/api/v1/namespaces/${service.namespace}/services/${service.name}`),
  );
  return {
    ...service,
    port: (found instanceof ApiError ? undefined : queryPortOf(found)) ?? '9090',
  };
}

/** The host of OpenShift's route. Only its status is trusted, which the router writes. */
export async function routeHost(client: Client): Promise<string | undefined> {
  const route = await orError(client.get(ROUTE));
  const [ingress] = listIn(fieldsIn(fieldsIn(route).status).ingress);
  const host = textIn(fieldsIn(ingress).host);
  return host !== undefined && /^[a-z0-9.-]+(:\d+)?$/i.test(host) ? host : undefined;
}
