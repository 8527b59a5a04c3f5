import type { CollectionName } from '../../../snapshot/collections.ts';
import { fallbacksOf, type ListNeed } from '../../../snapshot/needs/need.ts';
import { remembered } from '../../../util/lists.ts';
import { resourcePath } from '../paths.ts';
import { Stream, type StreamHost, type StreamNeed } from './stream.ts';

/** Events only add detail, and their quiet watch expires in the ordinary course of things. */
export const isEssential = ({ need }: Stream): boolean => need.collection !== 'events';

const keyOf = ({ resource, query }: ListNeed): string => resourcePath(resource, { ...query });

/** The streams of a watch, which come and go with what its HPAs need. */
export class Streams {
  private readonly streams = new Map<string, Stream>();

  constructor(private readonly host: StreamHost) {}

  get all(): Stream[] {
    return [...this.streams.values()];
  }

  /** Follows exactly these needs of a collection, by namespace where the whole cluster is refused. */
  async follow(collection: CollectionName, needs: StreamNeed[]): Promise<void> {
    await this.start(needs);
    const fallbacks = needs
      .filter((need) => this.streams.get(keyOf(need))?.refused)
      .flatMap(fallbacksOf);
    await this.start(fallbacks);
    const wanted = new Set([...needs, ...fallbacks].map(keyOf));
    for (const [key, stream] of this.streams) {
      if (stream.need.collection !== collection || wanted.has(key)) continue;
      stream.drop();
      this.streams.delete(key);
      this.host.caughtUp(stream);
    }
  }

  private async start(needs: StreamNeed[]): Promise<void> {
    const lists = needs.map((need) => {
      const stream = remembered(this.streams, keyOf(need), () => new Stream(need, this.host));
      stream.need = need;
      return stream.listed;
    });
    await Promise.all(lists);
  }
}
