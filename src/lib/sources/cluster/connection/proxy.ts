import { BlockList, isIP } from 'node:net';

/** A URL's host as sockets take it: an IPv6 address has no brackets. */
export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

const family = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
const bitsOf = (address: string) => (isIP(address) === 6 ? 128 : 32);

function inRange(host: string, range: string): boolean {
  const [network = '', bits] = range.split('/');
  if (!isIP(host) || !isIP(network) || !/^\d+$/.test(bits ?? '')) return false;
  if (Number(bits) > bitsOf(network)) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family(network));
  return list.check(host, family(host));
}

function exempts(entry: string, host: string, port: string): boolean {
  // An address has many spellings, and the last group of an IPv6 one is not a port.
  if (isIP(entry)) return inRange(host, `${entry}/${bitsOf(entry)}`);
  if (entry === '*' || inRange(host, entry)) return true;
  const [, name = '', onlyPort = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  const domain = name.replace(/^\*\./, '.');
  const matches = domain.startsWith('.')
    ? host.endsWith(domain)
    : host === domain || host.endsWith(`.${domain}`);
  return domain !== '' && matches && onlyPort === port;
}

/** The proxy that kubectl takes from the environment. Unlike Node's libraries, it knows CIDR ranges. */
export function proxyFromEnvironment(
  server: URL,
  env: Record<string, string | undefined>,
): string | undefined {
  const secure = server.protocol === 'https:';
  const proxy = secure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!proxy) return undefined;
  const host = hostOf(server);
  const port = server.port || (secure ? '443' : '80');
  const listed = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  const never = host === 'localhost' || host === '::1' || inRange(host, '127.0.0.0/8');
  if (never || listed.some((entry) => exempts(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
