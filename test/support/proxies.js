// Proxies for tests. Whatever host is asked for, they connect to one port on loopback.
import http from 'node:http';
import net from 'node:net';
import { listen } from './certificates.js';

async function started(server, scheme, asked) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  const port = await listen(server);
  const close = () => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  };
  return { url: `${scheme}://127.0.0.1:${port}`, asked, sockets, close };
}

function splice(client, port) {
  const upstream = net.connect(port, '127.0.0.1').on('error', () => client.destroy());
  client
    .on('close', () => upstream.destroy())
    .pipe(upstream)
    .pipe(client);
  return upstream;
}

export function httpProxy(port) {
  const asked = [];
  const server = http.createServer().on('connect', (request, client) => {
    asked.push(request.url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client, port);
  });
  return started(server, 'http', asked);
}

export function socksProxy(port) {
  const asked = [];
  const server = net.createServer((client) =>
    client.once('data', () => {
      client.write(Buffer.from([5, 0]));
      client.once('data', (request) => {
        asked.push(request);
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
