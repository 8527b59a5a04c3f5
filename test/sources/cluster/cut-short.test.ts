import { constants } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import Pbf from 'pbf';
import { describe, test, vi } from 'vitest';
import { decodePodList } from '../../../src/lib/sources/cluster/protobuf.ts';
import { JSON_TYPE, PROTOBUF } from '../../../src/lib/sources/cluster/response.ts';
import { times } from '../../support/random.js';
import { clientOf, PROTOCOLS } from '../../support/raw-server.js';

vi.setConfig({ maxConcurrency: 8 });

const names = times(20, (n) => `web-${n}`);

function protobufList() {
  const pbf = new Pbf();
  const nested = (number, write) => pbf.writeMessage(number, write);
  nested(1, () => pbf.writeStringField(2, 'PodList'));
  nested(2, () =>
    names.forEach((name) => nested(2, () => nested(1, () => pbf.writeStringField(1, name)))),
  );
  return Buffer.concat([Buffer.from('k8s\0'), pbf.finish()]);
}

const json = Buffer.from(JSON.stringify({ items: names.map((name) => ({ metadata: { name } })) }));
const BODIES = Object.entries({ [JSON_TYPE]: json, [PROTOBUF]: protobufList() }).flatMap(
  ([type, bytes]) => [
    { form: type, headers: { 'content-type': type }, bytes },
    {
      form: `${type} in gzip`,
      headers: { 'content-type': type, 'content-encoding': 'gzip' },
      bytes: gzipSync(bytes),
    },
  ],
);

/** Ways to stop in the middle. A proxy whose own upstream died may end the answer as if all were well. */
const ENDINGS = {
  'HTTP/1.1': {
    'a clean end': (response) => response.end(),
    'a closed connection': (_, socket) => socket.destroy(),
    'a reset connection': (_, socket) => socket.resetAndDestroy(),
  },
  get 'HTTP/2'() {
    return {
      ...this['HTTP/1.1'],
      'a cancelled stream': ({ stream }) => stream.close(constants.NGHTTP2_CANCEL),
      'a failed stream': ({ stream }) => stream.destroy(new Error('failed')),
      'a failed session': ({ stream }) => stream.session.destroy(new Error('failed')),
    };
  },
};

async function podNames(client) {
  const list = await client.get('/api/v1/pods', decodePodList);
  return [...(list.items ?? list.admitted())].map(({ metadata }) => metadata.name);
}

describe.concurrent.each(PROTOCOLS)('over %s', (protocol) => {
  describe.each(BODIES)('$form', ({ headers, bytes }) => {
    test.for(Object.entries(ENDINGS[protocol]))(
      'is asked for again after %s',
      async ([, stop], context) => {
        const { client, attempts } = await clientOf(
          context,
          protocol,
          async (response, attempt, socket) => {
            response.writeHead(200, headers);
            if (attempt > 1) return response.end(bytes);
            response.write(bytes.subarray(0, bytes.length / 2));
            await sleep(50);
            stop(response, socket);
          },
        );
        context.expect(await podNames(client)).toEqual(names);
        context.expect(attempts()).toBe(2);
      },
    );

    test('is asked for again wherever it was cut', async (context) => {
      // In protobuf, 15 bytes are the prefix and one whole field.
      const lengths = [0, 2, 4, 15, bytes.length - 1, bytes.length];
      const { client, attempts } = await clientOf(context, protocol, (response, attempt) =>
        response.writeHead(200, headers).end(bytes.subarray(0, lengths[attempt - 1])),
      );
      context.expect(await podNames(client)).toEqual(names);
      context.expect(attempts()).toBe(lengths.length);
    });

    test('of a refusal keeps its status when it is cut', async (context) => {
      const { client } = await clientOf(context, protocol, (response) =>
        response.writeHead(403, headers).end(bytes.subarray(0, 20)),
      );
      await context
        .expect(podNames(client))
        .rejects.toMatchObject({ status: 403, message: 'HTTP 403' });
    });
  });

  test('a connection that closes before the answer is tried again', async (context) => {
    const { client } = await clientOf(context, protocol, (response, attempt, socket) =>
      attempt > 1 ? response.end(json) : socket.destroy(),
    );
    context.expect(await podNames(client)).toEqual(names);
  });

  test('an answer that is always cut is given up on', async (context) => {
    const { client, attempts } = await clientOf(context, protocol, (response) =>
      response.end('{"items":['),
    );
    await context
      .expect(podNames(client))
      .rejects.toMatchObject({ status: 'unreachable', message: 'the answer was cut short' });
    context.expect(attempts()).toBe(6);
  });

  test('a web page is not asked for again', async (context) => {
    const { client, attempts } = await clientOf(context, protocol, (response) =>
      response.end('<html>'),
    );
    await context.expect(podNames(client)).rejects.toMatchObject({ status: 200 });
    context.expect(attempts()).toBe(1);
  });

  // A new connection would keep the finished command from exiting.
  test('nothing is asked for again once the client is closed', async (context) => {
    const { client, attempts } = await clientOf(context, protocol, async (response) => {
      response.end('{');
      await sleep(30);
      client.close();
    });
    await context.expect(podNames(client)).rejects.toMatchObject({ status: 'unreachable' });
    context.expect(attempts()).toBe(1);
  });
});
