// The least of an API server that one look at all namespaces needs, on loopback.
import http from 'node:http';
import { listen } from '../test/support/certificates.js';

const RESOURCE_PATH = /^\/apis?\/(.*?v\d\w*)(?:\/namespaces\/([^/]+))?\/(\w+)(?:\/([^/]+))?$/;
const IRREGULAR = { PodMetrics: 'pods', Canary: 'canaries' };

const pluralOf = (kind) => IRREGULAR[kind] ?? `${kind.toLowerCase()}s`;

function discovery(objects) {
  const documents = new Map();
  for (const { apiVersion, kind } of new Map(objects.map((each) => [each.kind, each])).values()) {
    const resources = documents.get(`/apis/${apiVersion}`)?.resources ?? [];
    resources.push({ name: pluralOf(kind), kind });
    documents.set(`/apis/${apiVersion}`, { resources });
    documents.set(`/apis/${apiVersion.split('/')[0]}`, {
      versions: [{ groupVersion: apiVersion }],
    });
  }
  return documents;
}

function hasFields(object, fieldSelector) {
  return (fieldSelector?.split(',') ?? []).every((term) => {
    const [path, value] = term.split('=');
    return path.split('.').reduce((parent, field) => parent?.[field], object) === value;
  });
}

function answer(objects, { pathname, searchParams }) {
  const [, version, namespace, plural, name] = RESOURCE_PATH.exec(pathname) ?? [];
  if (!plural || version.startsWith('external.metrics')) return undefined;
  const items = objects.filter(
    (object) =>
      object.apiVersion === version &&
      pluralOf(object.kind) === plural &&
      object.metadata.namespace === (namespace ?? object.metadata.namespace) &&
      hasFields(object, searchParams.get('fieldSelector')),
  );
  return name ? items.find(({ metadata }) => metadata.name === name) : { metadata: {}, items };
}

export async function serveObjects(objects) {
  const documents = discovery(objects);
  const server = http.createServer((request, response) => {
    const url = new URL(request.url, 'http://localhost');
    const body = documents.get(url.pathname) ?? answer(objects, url);
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? { message: 'not found' }));
  });
  const address = `http://127.0.0.1:${await listen(server)}`;
  return { address, close: () => server.close().closeAllConnections() };
}
