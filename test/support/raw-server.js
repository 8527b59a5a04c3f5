// A server that leaves every byte of the answer to the test, and a client for it.
import http2 from 'node:http2';
import https from 'node:https';
import { Client } from '../../src/lib/sources/cluster/client.ts';
import { certificate, listen } from './certificates.js';

export const PROTOCOLS = ['HTTP/1.1', 'HTTP/2'];
const identity = certificate('server');

/** `answer(response, attempt, socket)` counts attempts from 1. */
export async function clientOf({ onTestFinished }, protocol, answer, timeout) {
  const sockets = [];
  let attempts = 0;
  const create = protocol === 'HTTP/2' ? http2.createSecureServer : https.createServer;
  const server = create(identity, (_, response) => {
    response.stream?.on('error', () => {});
    answer(response, ++attempts, sockets.at(-1));
  }).on('connection', (socket) => sockets.push(socket));
  const cluster = {
    server: `https://127.0.0.1:${await listen(server)}`,
    'certificate-authority-data': Buffer.from(identity.cert).toString('base64'),
  };
  const client = new Client({ cluster, user: {}, namespace: 'shop' }, () => ({}), timeout);
  onTestFinished(() => {
    client.close();
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return { client, attempts: () => attempts };
}
