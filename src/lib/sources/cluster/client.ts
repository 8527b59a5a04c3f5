import type { Readable } from 'node:stream';
import { messageOf } from '../../util/errors.ts';
import { SECOND } from '../../util/time.ts';
import { ApiError } from './api-error.ts';
import type { Credentials } from './connection/credentials.ts';
import type { UserEntry } from './connection/kubeconfig-files.ts';
import type { Connection } from './connection/kubeconfig.ts';
import { Login } from './connection/login.ts';
import { Transport } from './connection/transport.ts';
import { GroupQueues } from './group-queues.ts';
import {
  CutShort,
  JSON_TYPE,
  PROTOBUF,
  readObject,
  statusError,
  type Answer,
  type Decoder,
} from './response.ts';
import { TimeLimit, type Watchdog } from './time-limit.ts';

const MAX_ATTEMPTS = 6;
const RETRY_BROKEN_AFTER = 100;
/** Below this, a difference from the server's clock is the Date header's own rounding and delay. */
const NOTICEABLE_SKEW = 5 * SECOND;
/** It broke in mid-answer, or the other side closed a kept-alive one just as it was used. */
const BROKEN_CONNECTION = /ECONNRESET|EPIPE|PREMATURE_CLOSE|HTTP2_(GOAWAY|INVALID|SESSION|STREAM)/;
const SECRETS = /^\/api\/v1\/(watch\/)?(namespaces\/[^/]+\/)?secrets\b/;

type ReadBody<T> = (answer: Answer) => Promise<T>;
interface Failure {
  error: ApiError;
  /** Absent when another attempt would not help. */
  retryAfter?: number;
}

function asFailure(thrown: unknown): Failure {
  if (thrown instanceof ApiError) return { error: thrown };
  const { code = '' } = thrown as NodeJS.ErrnoException;
  const broken = thrown instanceof CutShort || BROKEN_CONNECTION.test(code);
  return {
    error: new ApiError('unreachable', messageOf(thrown) || code),
    retryAfter: broken ? RETRY_BROKEN_AFTER : undefined,
  };
}

/** Each read of an external metric may reach KEDA, which counts a failure toward its fallback. */
function attemptsAt(path: string, { status }: ApiError): number {
  const wasTurnedAway = status === 429;
  if (wasTurnedAway || !path.startsWith('/apis/external.metrics.k8s.io/')) return MAX_ATTEMPTS;
  return status === 'unreachable' ? 2 : 1;
}

/** The only way to the cluster. It can send nothing but GET, and refuses to ask for a Secret. */
export class Client {
  private readonly transport: Transport;
  private readonly groups = new GroupQueues();
  private readonly login: Login;
  private skew = 0;
  private timesClosed = 0;

  constructor(
    readonly connection: Connection,
    /** The kubeconfig's user as it is now, which a new login changes. */
    userNow: () => UserEntry,
    /** As in `ConnectionOptions.requestTimeout`. */
    private readonly timeout?: number,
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

  /** For what is reached through the API server's proxy, so that a login plugin runs once. */
  credentials(): Promise<Credentials> {
    return this.login.credentials();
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
    this.timesClosed++;
    this.transport.reset();
  }

  private async request<T>(path: string, accept: string, read: ReadBody<T>): Promise<T> {
    if (SECRETS.test(path)) throw new ApiError('unreachable', 'kubectl hpa never reads Secrets');
    const limit = new TimeLimit(this.timeout);
    const { timesClosed } = this;
    let mayRenew = true;
    for (let attempt = 1; ; attempt++) {
      const credentials = await this.login.credentials();
      const outcome = await limit
        .watch((watchdog) => this.attempt(path, accept, credentials, read, watchdog))
        .catch(asFailure);
      if ('value' in outcome) return outcome.value;
      const { error, retryAfter } = outcome;
      if (error.status === 401 && mayRenew) {
        mayRenew = false;
        if (await this.login.renew(credentials)) continue;
      }
      if (retryAfter === undefined || attempt >= attemptsAt(path, error)) throw error;
      // After close(), a new connection would keep a finished command from exiting.
      if (!(await limit.pause(retryAfter)) || this.timesClosed !== timesClosed) throw error;
    }
  }

  private async attempt<T>(
    path: string,
    accept: string,
    credentials: Credentials,
    read: ReadBody<T>,
    { signal, heard }: Watchdog,
  ): Promise<{ value: T } | Failure> {
    const plain = this.connection.cluster['disable-compression'] || path.includes('watch=true');
    const headers = {
      accept,
      'user-agent': 'kubectl-hpa',
      'accept-encoding': plain ? 'identity' : 'gzip',
    };
    const answer = { ...(await this.transport.get(path, credentials, headers, signal)), heard };
    heard();
    const {
      status,
      headers: { date, 'retry-after': wait },
    } = answer;
    const skew = Date.parse(date ?? '') - Date.now();
    if (!isNaN(skew)) this.skew = Math.abs(skew) > NOTICEABLE_SKEW ? skew : 0;
    if (status === 200) return { value: await read(answer) };
    const asksToWait = (status === 429 || status >= 500) && /^\d+$/.test(wait ?? '');
    return {
      error: await statusError(answer),
      retryAfter: asksToWait ? Number(wait) * SECOND : undefined,
    };
  }
}
