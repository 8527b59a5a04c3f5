import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { optional, optionalText } from '../../../kube/objects/fields.ts';
import { resourceName, type ApiResource } from '../../../kube/target.ts';
import { nameOf, type CollectionName } from '../../../snapshot/collections.ts';
import { messageOf, UserError } from '../../../util/errors.ts';
import { parseJsonOrSkip } from '../../../util/json.ts';
import { MINUTE, SECOND } from '../../../util/time.ts';
import { ApiError } from '../api-error.ts';
import type { Client } from '../client.ts';
import { resourcePath, type Query } from '../paths.ts';
import { orError, Reader } from '../reader.ts';
import { contentsOf, Mirror, type Sink } from './mirror.ts';

const BACKOFF = { first: 250, most: 10 * SECOND };
const RETRY_FORBIDDEN = MINUTE;

const streamEvent = v.object({
  type: v.string(),
  object: v.looseObject({
    metadata: optional(v.looseObject({ resourceVersion: optionalText })),
    code: v.optional(v.unknown()),
    message: v.optional(v.unknown()),
  }),
});

export interface Followed {
  collection: CollectionName;
  resource: ApiResource;
  query: Query;
  /** For a user who may get an object but not list its kind. */
  readByName?: (reader: Reader) => Promise<unknown>;
}

export interface StreamHost extends Sink {
  client: Client;
  period: () => number;
  broke: (stream: Stream, why: string) => void;
  caughtUp: (stream: Stream) => void;
  mustPoll: (what: string) => void;
}

/** Lists one kind and follows it, for as long as it takes. */
export class Stream {
  /** Settles when the first attempt to list has ended, either way. */
  readonly listed: Promise<void>;
  private readonly mirror: Mirror;
  private readonly stopped = new AbortController();
  private attempt = new AbortController();

  constructor(
    readonly source: Followed,
    private readonly host: StreamHost,
    fail: (error: unknown) => void,
  ) {
    this.mirror = new Mirror(host);
    this.listed = new Promise((resolve) => void this.run(resolve).catch(fail));
  }

  /** Lists again at once. */
  restart(): void {
    this.attempt.abort();
  }

  stop(forget: boolean): void {
    this.stopped.abort();
    this.attempt.abort();
    if (forget) this.mirror.replace([]);
  }

  private async run(onListed: () => void): Promise<void> {
    let backoff = BACKOFF.first;
    let polls = false;
    while (!this.stopped.signal.aborted) {
      const { signal } = (this.attempt = new AbortController());
      const started = Date.now();
      let pause: number;
      try {
        const { version, denied } = await this.list(signal);
        this.host.caughtUp(this);
        onListed();
        if (!denied && !polls) polls = await this.follow(version, signal);
        if (polls || (denied && this.source.readByName))
          this.host.mustPoll(resourceName(this.source.resource));
        pause = denied && !this.source.readByName ? RETRY_FORBIDDEN : this.host.period();
      } catch (error) {
        if (!(error instanceof ApiError || error instanceof UserError)) throw error;
        if (!signal.aborted) this.host.broke(this, messageOf(error));
        onListed();
        if (Date.now() - started > MINUTE) backoff = BACKOFF.first;
        pause = backoff * (0.75 + Math.random() / 2);
        backoff = Math.min(2 * backoff, BACKOFF.most);
      }
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  private async list(signal: AbortSignal): Promise<{ version?: string; denied: boolean }> {
    const { collection, resource, query, readByName } = this.source;
    const reader = new Reader(this.host.client);
    const listed = await reader.list(collection, resource, query);
    if (listed instanceof ApiError) {
      if (listed.status !== 403 && listed.status !== 404) throw listed;
      reader.noteList(query.namespace, resource, listed);
      await readByName?.(reader);
    }
    if (!signal.aborted) this.mirror.replace(contentsOf(reader.store, [collection, 'gaps']));
    return listed instanceof ApiError
      ? { denied: true }
      : { version: listed.resourceVersion, denied: false };
  }

  /** Returns true if watching is not permitted. Each request is short, so that a stall shows. */
  private async follow(from: string | undefined, signal: AbortSignal): Promise<boolean> {
    const { collection, resource, query } = this.source;
    const seconds = Math.min(60, Math.max(3, Math.ceil((4 * this.host.period()) / SECOND)));
    let resourceVersion = from;
    while (!signal.aborted) {
      const parameters = {
        ...query,
        watch: 'true',
        allowWatchBookmarks: 'true',
        resourceVersion,
        timeoutSeconds: String(seconds),
      };
      const opened = Date.now();
      const body = await orError(this.host.client.open(resourcePath(resource, parameters)));
      if (body instanceof ApiError) {
        if (body.status === 403 || body.status === 405) return true;
        throw body;
      }
      const reader = new Reader(this.host.client);
      for await (const line of linesOf(body, signal, (seconds + Math.min(seconds, 10)) * SECOND)) {
        const parsed = v.safeParse(streamEvent, parseJsonOrSkip(line));
        if (!parsed.success) throw new ApiError('unreachable', 'the watch was cut off');
        const { type, object } = parsed.output;
        if (type === 'ERROR')
          throw new ApiError(Number(object.code), `the watch expired: ${String(object.message)}`);
        resourceVersion = object.metadata?.resourceVersion ?? resourceVersion;
        const item = type === 'BOOKMARK' ? undefined : reader.keep(collection, resource, object);
        if (item && type === 'DELETED')
          this.mirror.remove(collection, item.metadata.namespace, nameOf(collection, item));
        else if (item) this.mirror.put(collection, item);
      }
      if (Date.now() - opened < SECOND) await sleep(SECOND);
    }
    return false;
  }
}

async function* linesOf(
  body: Readable,
  signal: AbortSignal,
  limit: number,
): AsyncGenerator<string> {
  const lines = createInterface({ input: body, signal });
  let failure: string | undefined;
  const end = (why: string): void => {
    failure ??= why;
    lines.close();
  };
  const timer = setTimeout(() => end('the watch went silent'), limit);
  lines.on('error', (error) => end(messageOf(error)));
  body
    .on('error', () => undefined)
    .on('close', () => body.readableEnded || end('the connection closed'));
  try {
    for await (const line of lines) yield line;
  } catch (error) {
    failure ??= messageOf(error);
  } finally {
    clearTimeout(timer);
    body.destroy();
  }
  if (failure) throw new ApiError('unreachable', failure);
}
