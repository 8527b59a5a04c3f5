// A stand-in Prometheus, for the faults that a real one cannot be made to show. It knows one
// series: shop/web has wanted 3 replicas for ever.
import { fakeServer } from './fake-server.js';
import { hpaOf, workloadOf } from './objects.js';
import { listFile, plugin } from './run.js';

const WEB = { name: 'web', namespace: 'shop', replicas: 3 };
export const OBJECTS = [hpaOf(WEB), workloadOf(WEB)];

function resultFor(parameters) {
  const [query, time] = [parameters.get('query'), Number(parameters.get('time'))];
  if (!query.includes('status_desired_replicas')) return [];
  const length = Number(/\[(\d+)s]/.exec(query)[1]);
  const first = Math.ceil((time - length) / 30) * 30;
  const values = Array.from({ length: Math.floor((time - first) / 30) + 1 }, (_, index) => [
    first + 30 * index,
    '3',
  ]);
  return [
    {
      metric: { namespace: 'shop', horizontalpodautoscaler: 'web' },
      ...(query.startsWith('count_over_time') ? { value: [time, '20'] } : { values }),
    },
  ];
}

/** An `intercept` for `fakeServer`, which answers queries under any prefix. */
export const answering =
  (more = {}) =>
  ({ pathname, searchParams }, response) =>
    /\/api\/v1\/query(_range)?$/.test(pathname) &&
    response.json({
      status: 'success',
      data: { result: resultFor(searchParams) },
      ...more,
    });

/** `intercept` comes first, as in `fakeServer`. */
export async function fakePrometheus({ intercept, identity, ...answers } = {}) {
  const usual = answering(answers);
  const server = await fakeServer(
    [],
    async (...call) => (await intercept?.(...call)) || usual(...call),
    identity,
  );
  const file = listFile(OBJECTS);
  return {
    ...server,
    queries: () => server.requests.map(({ url }) => url.searchParams.get('query')),
    /** With no cluster. */
    history: (flags = [], env) =>
      plugin(['history', '-f', file, '--prometheus', server.address, ...flags], { env }),
  };
}
