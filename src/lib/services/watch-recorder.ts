import type { Entry } from '../snapshot/entry.ts';
import { Recorder } from '../sources/files/recorder.ts';
import { whyFileFailed } from '../util/errors.ts';

/** The recording of a live watch. A failed write ends it, and not the watch. */
export class WatchRecorder {
  failed = false;

  private constructor(
    private readonly recorder: Recorder,
    private readonly onFailure: (message: string) => void,
  ) {}

  static async open(file: string, onFailure: (message: string) => void): Promise<WatchRecorder> {
    return new WatchRecorder(await Recorder.exclusive(file), onFailure);
  }

  add(entry: Entry): void {
    this.write(() => this.recorder.add(entry));
  }

  flush(): void {
    this.write(() => this.recorder.flush());
  }

  close(): void {
    this.flush();
    // A network disk may report a failed write only now.
    this.attempt(() => this.recorder.close());
  }

  private write(step: () => void): void {
    if (!this.failed) this.attempt(step);
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (this.failed) return;
      this.failed = true;
      this.onFailure(
        `Recording stopped: cannot write ${this.recorder.name}: ${whyFileFailed(error)}.`,
      );
    }
  }
}
