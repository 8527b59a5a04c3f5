import https from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

export const pluralOf = (kind) =>
  kind.toLowerCase().replace(/y$/, 'ie').replace(/(ss)$/, '$1e') + 's';

function pathOf({ apiVersion, kind, metadata = {} }, withName = true) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const namespace = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `${root}${namespace}/${pluralOf(kind)}${withName ? `/${metadata.name}` : ''}`;
}

/** The tests' own client, which shares no code with the plugin's. */
export class Api {
  constructor(port, ca, token) {
    this.options = { host: '127.0.0.1', port, ca, token };
    this.agent = new https.Agent({ keepAlive: true, maxSockets: 16, ca });
  }

  open(method, path, body, contentType = 'application/json', agent = this.agent) {
    const headers = {
      authorization: `Bearer ${this.options.token}`,
      'content-type': contentType,
      'user-agent': 'test',
    };
    return new Promise((resolve, reject) => {
      https
        .request({ ...this.options, agent, method, path, headers }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  }

  async send(method, path, body, contentType) {
    const response = await this.open(method, path, body, contentType);
    const answer = await text(response);
    if (response.statusCode >= 300) {
      throw Object.assign(new Error(`${method} ${path}: ${answer}`), {
        status: response.statusCode,
      });
    }
    return answer.startsWith('{') ? JSON.parse(answer) : answer;
  }

  get = (object) => this.send('GET', typeof object === 'string' ? object : pathOf(object));
  delete = (object) => this.send('DELETE', pathOf(object));
  patch = (object, patch, suffix = '') =>
    this.send('PATCH', pathOf(object) + suffix, patch, 'application/merge-patch+json');

  /** A forced server-side apply, as operators make. */
  apply = (object, manager) =>
    this.send(
      'PATCH',
      `${pathOf(object)}?fieldManager=${manager}&force=true`,
      object,
      'application/apply-patch+yaml',
    );

  /** Creates an object as described, with its status, and terminating if it has a deletion time. */
  async create({ status, ...object }) {
    const { deletionTimestamp, ...metadata } = object.metadata;
    let created = await this.send('POST', pathOf(object, false), { ...object, metadata });
    if (status) created = await this.patch(object, { status }, '/status');
    if (deletionTimestamp) await this.delete(object);
    return created;
  }

  /** Calls back with each change from now on. Returns a function that stops it. */
  async watch(path, onEvent) {
    const { metadata } = await this.get(`${path}?limit=1`);
    const response = await this.open(
      'GET',
      `${path}?watch=1&resourceVersion=${metadata.resourceVersion}`,
      undefined,
      undefined,
      false,
    );
    createInterface({ input: response })
      .on('line', (line) => response.destroyed || onEvent(JSON.parse(line)))
      .on('error', () => {});
    return () => response.destroy();
  }
}
