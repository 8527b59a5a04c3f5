import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test, vi } from 'vitest';
import { clientOf, PROTOCOLS } from '../../support/raw-server.js';

// The default limit is real, so these wait it out side by side.
vi.setConfig({ maxConcurrency: 20 });

/** A list that takes this many steps to arrive. */
const trickle = (steps, pause) => async (response) => {
  for (let step = 0; step < steps && !response.destroyed; step++) {
    response.write(' ');
    await sleep(pause);
  }
  response.end('{"items":[]}');
};

describe.concurrent.each(PROTOCOLS)('over %s', (protocol) => {
  const silence = { status: 'timeout', message: 'no answer within 10s' };

  test.for([
    ['an answer that keeps arriving', trickle(12, 1000), undefined],
    [
      'a slow start and then a slow body',
      async (response) => {
        await sleep(6000);
        response.writeHead(200).flushHeaders?.();
        await sleep(6000);
        response.end('{"items":[]}');
      },
      undefined,
    ],
    ['any silence, under a limit of 0', trickle(1, 11_000), 0],
    ['a pause, under a limit of 1000h', trickle(1, 100), 3_600_000_000],
  ])('%s is waited for', async ([, answer, timeout], context) => {
    const { client } = await clientOf(context, protocol, answer, timeout);
    context.expect(await client.get('/api')).toEqual({ items: [] });
  });

  test.for([
    ['before the answer', () => {}],
    ['within it', (response) => response.write('{')],
  ])('silence %s is a time-out, and is not tried again', async ([, answer], context) => {
    const { client, attempts } = await clientOf(context, protocol, answer);
    await context.expect(client.get('/api')).rejects.toMatchObject(silence);
    context.expect(attempts()).toBe(1);
  });

  test('a given limit is a total, though the answer keeps arriving', async (context) => {
    const { client } = await clientOf(context, protocol, trickle(50, 100), 2000);
    await context
      .expect(client.get('/api'))
      .rejects.toMatchObject({ status: 'timeout', message: 'no answer within 2s' });
  });

  test('a given limit covers all attempts', async (context) => {
    const busy = (response) => response.writeHead(429, { 'retry-after': '4' }).end();
    const { client, attempts } = await clientOf(context, protocol, busy, 7900);
    await context.expect(client.get('/api')).rejects.toMatchObject({ status: 429 });
    context.expect(attempts()).toBe(2);
  });
});
