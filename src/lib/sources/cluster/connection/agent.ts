// HTTP/1.1 connections, direct or through a proxy. The client library's own agents leave an IPv6
// address without its brackets, and look a name up here that only a SOCKS proxy may know.
import http from 'node:http';
import https from 'node:https';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { UserError } from '../../../util/errors.ts';
import type { Connection } from './kubeconfig.ts';
import { hostOf } from './proxy.ts';
import { proxyTls, type TlsMaterial } from './tls-settings.ts';

const KEEP_ALIVE = { keepAlive: true };

function parseProxy(address: string): URL {
  if (/^(https?|socks(4a?|5h?)?):\/\//i.test(address) && URL.canParse(address))
    return new URL(address);
  // The address is not quoted, since it may hold a password.
  throw new UserError(
    "the proxy's address is not an http, https or socks5 URL",
    'Check proxy-url in the kubeconfig, and HTTPS_PROXY or HTTP_PROXY.',
  );
}

function socksAgent(proxy: URL): http.Agent {
  const agent = new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), KEEP_ALIVE);
  agent.proxy.host = hostOf(proxy);
  return agent;
}

export function agentFor(
  cluster: Connection['cluster'],
  proxyAddress: string | undefined,
  material: TlsMaterial,
): http.Agent {
  const secure = cluster.server.startsWith('https:');
  if (!proxyAddress) return secure ? new https.Agent(KEEP_ALIVE) : new http.Agent(KEEP_ALIVE);
  const proxy = parseProxy(proxyAddress);
  if (proxy.protocol.startsWith('socks')) return socksAgent(proxy);
  const options = {
    ...KEEP_ALIVE,
    ...(proxy.protocol === 'https:' && proxyTls(cluster, material)),
  };
  return secure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}
