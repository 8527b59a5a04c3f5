// The fixture is one list as a real API server sent it in both forms: see scripts/protobuf-fixture.js.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { fakeServer } from '../../support/fake-server.js';
import { dumpOf } from '../../support/objects.js';
import { succeed } from '../../support/run.js';

const PROTOBUF = 'application/vnd.kubernetes.protobuf';
const fixture = JSON.parse(gunzipSync(readFileSync('test/fixtures/pod-list.json.gz')).toString());

async function snapshotWith(answer) {
  const server = await fakeServer(
    dumpOf({ replicas: 6 }, Date.now()).items,
    ({ pathname }, response, { headers }) =>
      pathname === '/api/v1/namespaces/shop/pods' &&
      headers.accept.startsWith(PROTOBUF) &&
      answer(response),
  );
  return JSON.parse(await succeed(server.plugin('snapshot', 'web')));
}

const asProtobuf =
  (bytes, code = 200) =>
  (response) =>
    response.writeHead(code, { 'content-type': PROTOBUF }).end(bytes);

test('pods read as protobuf are what the same pods are as JSON', async () => {
  const fromJson = await snapshotWith((response) => response.json(fixture.json));
  const fromProtobuf = await snapshotWith(asProtobuf(Buffer.from(fixture.protobuf, 'base64')));
  expect(fromJson.pods).toHaveLength(6);
  expect(fromProtobuf.pods).toEqual(fromJson.pods);
});

test('an error in protobuf keeps its message', async () => {
  const { gaps } = await snapshotWith(asProtobuf(Buffer.from(fixture.notFound, 'base64'), 404));
  expect(gaps).toContainEqual(
    expect.objectContaining({ cause: 'NotFound', message: 'pods "nobody" not found' }),
  );
});
