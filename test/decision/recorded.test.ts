// Snapshots taken before the real controller ran, with what it then decided. To record them again:
// KUBECTL_HPA_RECORD=1 npm run test:cluster
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { snapshotFromDocument } from '../../src/lib/snapshot/snapshot.ts';
import { explainAll } from '../support/analyse.js';
import { CASES } from '../support/cases.js';

const read = (file) => JSON.parse(gunzipSync(readFileSync(`test/fixtures/${file}`)).toString());

test.each(readdirSync('test/fixtures/recorded'))('%s gives the real decisions', (file) => {
  const { snapshot, outcomes } = read(`recorded/${file}`);
  const predicted = explainAll(snapshotFromDocument(snapshot)).map(
    ({ namespace, name, desiredReplicas, conditions }) => [
      `${namespace}/${name}`,
      { desiredReplicas, conditions },
    ],
  );
  expect(predicted).toHaveLength(100);
  expect(Object.fromEntries(predicted)).toEqual(outcomes);
});

const reported = explainAll(snapshotFromDocument(read('cases.json.gz')));

test.each(CASES)('$origin', ({ namespace, desired, reason, says }) => {
  const item = reported.find((each) => each.namespace === namespace);
  expect(item).toMatchObject({ desiredReplicas: desired, reason });
  for (const phrase of says) expect(item.summary).toMatch(phrase);
});
