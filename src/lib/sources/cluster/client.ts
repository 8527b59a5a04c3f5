import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../util/errors.ts';
import { SECOND } from '../../util/time.ts';
import { ApiError, timedOut } from './api-error.ts';
import type { Credentials } from './connection/credentials.ts';
import type { UserEntry } from './connection/kubeconfig-files.ts';
import type { Connection } from './connection/kubeconfig.ts';
import { Login } from './connection/login.ts';
import { Transport, type Response } from './connection/transport.ts';
import { GroupQueues } from './group-queues.ts';
import { JSON_TYPE, PROTOBUF, readObject, statusError, type Decoder } from './response.ts';

const DEFAULT_REQUEST_TIMEOUT = 10 * SECOND;
const MAX_ATTEMPTS = 6;
/** Below this, a difference from the server's clock is the Date header's own rounding and delay. */
const NOTICEABLE_SKEW = 5 * SECOND;
const SECRETS = /^\/api\/v1\/(watch\/)?(namespaces\/[^/]+\/)?secrets\b/;

/** The only way to the cluster. It can send nothing but GET, and refuses to ask for a Secret. */
export class Client {
  private readonly transport: Transport;
  private readonly groups = new GroupQueues();
  private readonly login: Login;
  private skew = 0;

  constructor(
    readonly connection: Connection,
    /** The kubeconfig's user as it is now, which a new login changes. */
    userNow: () => UserEntry,
    readonly timeout = DEFAULT_REQUEST_TIMEOUT,
  ) {
    this.transport = new Transport(new URL(connection.cluster.server));
    this.login = new Login(connection, userNow);
  }

  get loggedIn(): boolean {
    return this.login.settled;
  }

  /** The time by the server's clock, which is the one that pods' ages must be measured with. */
  now(): number {
    return Date.now() + this.skew;
  }

  get(path: string, decodeProtobuf?: Decoder): Promise<unknown> {
    const accept = decodeProtobuf ? `${PROTOBUF}, ${JSON_TYPE}` : JSON_TYPE;
    return this.groups.run(path, () =>
      this.request(path, accept, (response) => readObject(response, decodeProtobuf)),
    );
  }

  /** A response's body as it arrives, for a watch. */
  open(path: string): Promise<Readable> {
    return this.request(path, JSON_TYPE, ({ body }) => Promise.resolve(body));
  }

  forgetDeadGroups(): void {
    this.groups.forgetDead();
  }

  /** Drops the connection; a later request makes a new one. */
  close(): void {
    this.transport.reset();
  }

  private async request<T>(
    path: string,
    accept: string,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    if (SECRETS.test(path)) throw new Error(`refusing to read ${path}`);
    let mayRenew = true;
    for (let attempt = 1; ; attempt++) {
      const credentials = await this.login.credentials();
      const outcome = await this.attempt(path, accept, credentials, read);
      if ('value' in outcome) return outcome.value;
      const { error, retryAfter } = outcome;
      if (error.status === 401 && mayRenew) {
        mayRenew = false;
        if (!(await this.login.renew(credentials))) throw error;
      } else if (
        retryAfter !== undefined &&
        attempt < MAX_ATTEMPTS &&
        retryAfter <= (this.timeout || Infinity)
      ) {
        await sleep(retryAfter);
      } else throw error;
    }
  }

  private async attempt<T>(
    path: string,
    accept: string,
    credentials: Credentials,
    read: (response: Response) => Promise<T>,
  ): Promise<{ value: T } | { error: ApiError; retryAfter?: number }> {
    const deadline = new AbortController();
    const timer = this.timeout > 0 ? setTimeout(() => deadline.abort(), this.timeout) : undefined;
    const headers = {
      accept,
      'user-agent': 'kubectl-hpa',
      'accept-encoding':
        this.connection.cluster['disable-compression'] || path.includes('watch=true')
          ? 'identity'
          : 'gzip',
    };
    try {
      const response = await this.transport.get(path, credentials, headers, deadline.signal);
      const {
        status,
        headers: { date, 'retry-after': wait },
      } = response;
      const skew = Date.parse(date ?? '') - Date.now();
      if (!isNaN(skew)) this.skew = Math.abs(skew) > NOTICEABLE_SKEW ? skew : 0;
      if (status === 200) return { value: await read(response) };
      const error = await statusError(response);
      const asksToWait = (status === 429 || status >= 500) && /^\d+$/.test(wait ?? '');
      return { error, retryAfter: asksToWait ? Number(wait) * SECOND : undefined };
    } catch (thrown) {
      if (deadline.signal.aborted) return { error: timedOut(this.timeout) };
      if (thrown instanceof ApiError) return { error: thrown };
      const { code = '' } = thrown as NodeJS.ErrnoException;
      const error = new ApiError('unreachable', messageOf(thrown) || code);
      // A kept-alive connection may have been closed by the other side just as it was used.
      return {
        error,
        retryAfter: /ECONNRESET|EPIPE|HTTP2_(GOAWAY|INVALID|STREAM)/.test(code) ? 100 : undefined,
      };
    } finally {
      clearTimeout(timer);
    }
  }
}
