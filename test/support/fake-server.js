// A stand-in API server, for the faults that a real one cannot be made to show.
import http from 'node:http';
import https from 'node:https';
import { onTestFinished } from 'vitest';
import { listen } from './certificates.js';
import { plugin, tempFile } from './run.js';

/** `intercept(url, response, request)` returns true when it has dealt with a request itself. */
export async function fakeServer(objects, intercept = () => false, identity) {
  const requests = [];
  const handle = async (request, response) => {
    const url = new URL(request.url, 'http://localhost');
    requests.push({ method: request.method, url, headers: request.headers });
    response.json = (body, code = 200, headers = {}) =>
      Boolean(response.writeHead(code, headers).end(JSON.stringify(body)));
    if (await intercept(url, response, request)) return;
    const [, group, plural, name] =
      /^\/apis?\/(.*?v\d\w*)(?:\/namespaces\/[^/]+)?\/(\w+)(?:\/([^/]+))?$/.exec(url.pathname) ??
      [];
    const items = objects.filter(
      ({ apiVersion, kind }) =>
        apiVersion === group && `${kind.replace('Metrics', '').toLowerCase()}s` === plural,
    );
    const found = name
      ? items.find(({ metadata }) => metadata.name === name)
      : plural && { metadata: { resourceVersion: '1' }, items };
    response.json(found ?? { message: 'not found' }, found ? 200 : 404);
  };
  const server = identity ? https.createServer(identity, handle) : http.createServer(handle);
  const address = `${identity ? 'https' : 'http'}://127.0.0.1:${await listen(server)}`;
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const KUBECONFIG = tempFile('config', {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u', namespace: 'shop' } }],
    clusters: [
      {
        name: 'c',
        cluster: {
          server: address,
          'certificate-authority': identity && tempFile('ca', identity.cert),
        },
      },
    ],
    users: [{ name: 'u', user: { token: 'abc' } }],
  });
  return {
    address,
    requests,
    close,
    env: { KUBECONFIG },
    plugin: (...args) => plugin(args, { env: { KUBECONFIG } }),
  };
}
