import type { Entry } from '../snapshot/entry.ts';
import { Recorder } from '../sources/files/recording.ts';
import { messageOf } from '../util/errors.ts';

/** The recording of a live watch. A failed write ends it, and not the watch. */
export class WatchRecorder {
  failed = false;

  private constructor(
    private readonly recorder: Recorder,
    private readonly onFailure: (message: string) => void,
  ) {}

  static open(file: string, onFailure: (message: string) => void): Promise<WatchRecorder> {
    return Promise.resolve(new WatchRecorder(new Recorder(file), onFailure));
  }

  add(entry: Entry): void {
    if (!this.failed) this.recorder.add(entry);
  }

  flush(): void {
    try {
      if (!this.failed) this.recorder.flush();
    } catch (error) {
      this.failed = true;
      this.onFailure(`Recording stopped: cannot write ${this.recorder.name}: ${messageOf(error)}.`);
    }
  }

  close(): Promise<void> {
    this.flush();
    return Promise.resolve();
  }
}
