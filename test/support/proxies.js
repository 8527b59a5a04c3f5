// Proxies for tests. Whatever host is asked for, they connect to one port on loopback.
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { listen } from './certificates.js';

async function started(server, scheme, asked) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  const port = await listen(server);
  const close = () => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  };
  return { port, url: `${scheme}://127.0.0.1:${port}`, asked, sockets, close };
}

function splice(client, port, upstream = net.connect(port, '127.0.0.1')) {
  upstream.on('error', () => client.destroy());
  client
    .on('close', () => upstream.destroy())
    .pipe(upstream)
    .pipe(client);
  return upstream;
}

/** With an `identity` it speaks TLS itself. `refuseWith` is a status to answer every tunnel with. */
export function httpProxy(port, { identity, refuseWith } = {}) {
  const asked = [];
  const server = identity ? https.createServer(identity) : http.createServer();
  server.on('connect', (request, client) => {
    asked.push(request.url);
    if (refuseWith) return client.end(`HTTP/1.1 ${refuseWith} No\r\nContent-Length: 0\r\n\r\n`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client, port);
  });
  server.on('request', ({ url, headers }, response) => {
    asked.push(url);
    const { pathname, search } = new URL(url);
    http
      .get({ host: '127.0.0.1', port, path: pathname + search, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      )
      .on('error', () => response.destroy());
  });
  return started(server, identity ? 'https' : 'http', asked);
}

/** The HOST:PORT of a SOCKS5 request. */
function destination(request) {
  const [type, bytes] = [request[3], request.subarray(4, -2)];
  const host = {
    1: () => bytes.join('.'),
    3: () => bytes.subarray(1).toString(),
    4: () => new URL(`http://[${bytes.toString('hex').match(/.{4}/g).join(':')}]`).host,
  }[type]();
  return `${host}:${request.readUInt16BE(request.length - 2)}`;
}

export function socksProxy(port) {
  const asked = [];
  const server = net.createServer((client) =>
    client.once('data', () => {
      client.write(Buffer.from([5, 0]));
      client.once('data', (request) => {
        asked.push(destination(request));
        client.write(Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
        splice(client, port);
      });
    }),
  );
  return started(server, 'socks5', asked);
}

/** A plain TCP relay. `freeze` leaves its connections open but silent, as a dead link does. */
export async function relay(port) {
  const asked = [];
  const server = net.createServer((client) => asked.push([client, splice(client, port)]));
  const freeze = () => asked.flat().forEach((socket) => socket.unpipe());
  return { ...(await started(server, 'https', asked)), freeze };
}

/** Shows another certificate in front of a TLS server whose own is `ca`, as a gateway does. */
export function gateway(port, ca, identity) {
  const server = tls.createServer(identity, (client) =>
    splice(
      client.on('error', () => {}),
      port,
      tls.connect({ host: '127.0.0.1', port, ca }),
    ),
  );
  return started(server, 'https', []);
}
