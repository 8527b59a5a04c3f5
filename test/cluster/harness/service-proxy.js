// Lets the real API server's Service proxy reach a server on loopback.

const base64 = (text) => Buffer.from(text).toString('base64');

/** The API refuses a loopback address in Endpoints, so they go straight into the plane's etcd. */
async function storeEndpoints({ etcdPort }, { namespace, name }, subsets) {
  const endpoints = { apiVersion: 'v1', kind: 'Endpoints', metadata: { namespace, name }, subsets };
  const response = await fetch(`http://127.0.0.1:${etcdPort}/v3/kv/put`, {
    method: 'POST',
    body: JSON.stringify({
      key: base64(`/registry/services/endpoints/${namespace}/${name}`),
      value: base64(JSON.stringify(endpoints)),
    }),
  });
  if (!response.ok) throw new Error(await response.text());
}

/** A Service on port 9090, named `web`. `port` is behind it. */
export async function exposed(plane, metadata, port) {
  const { namespace, name } = metadata;
  await plane.namespace(namespace);
  const ports = [
    { name: 'reloader-web', port: 8080 },
    { name: 'web', port: 9090 },
  ];
  await plane.api.create({ apiVersion: 'v1', kind: 'Service', metadata, spec: { ports } });
  await plane.api.create({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace, name },
    spec: { containers: [{ name: 'app', image: 'app' }] },
    status: { podIP: '127.0.0.1', podIPs: [{ ip: '127.0.0.1' }] },
  });
  const addresses = [{ ip: '127.0.0.1', targetRef: { kind: 'Pod', namespace, name } }];
  await storeEndpoints(plane, metadata, [{ addresses, ports: [{ name: 'web', port }] }]);
}
