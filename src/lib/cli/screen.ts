import { SECOND } from '../util/time.ts';
import { isInForeground } from './foreground.ts';
import { writeOutput } from './output.ts';

const ENTER = '\u001b[?1049h\u001b[?25l';
const LEAVE = '\u001b[?25h\u001b[?1049l';
const HOME = '\u001b[H';
const CLEAR_LINE = '\u001b[2K';
const CLEAR_BELOW = '\u001b[J';
const USUAL_HEIGHT = 24;

/** The terminal's alternate screen, redrawn each second. Ctrl-Z gives it back until `fg`. */
export class Screen {
  private isTaken = false;
  private readonly timer: NodeJS.Timeout;

  constructor(private readonly render: (height: number) => string[]) {
    this.take();
    // After `bg`, a shell sends no signal with `fg`, so the timer looks out for that too.
    this.timer = setInterval(this.refresh, SECOND);
    process.on('SIGCONT', this.refresh);
    process.on('exit', this.giveBack);
    process.stdout.on('resize', this.draw);
  }

  readonly draw = (): void => {
    if (!this.isTaken) return;
    const height = process.stdout.rows || USUAL_HEIGHT;
    const lines = this.render(height).map((line) => CLEAR_LINE + line);
    if (lines.length < height) lines.push(CLEAR_BELOW);
    writeOutput(HOME + lines.join('\r\n'));
  };

  close(): void {
    clearInterval(this.timer);
    process.off('SIGCONT', this.refresh);
    process.off('exit', this.giveBack);
    process.stdout.off('resize', this.draw);
    this.giveBack();
  }

  private take(): void {
    this.isTaken = true;
    process.on('SIGTSTP', this.suspend);
    writeOutput(ENTER);
  }

  private readonly giveBack = (): void => {
    if (!this.isTaken) return;
    this.isTaken = false;
    process.off('SIGTSTP', this.suspend);
    // After a resize, tmux rewraps what is left on this screen into the shell's.
    writeOutput(HOME + CLEAR_BELOW + LEAVE);
  };

  private readonly suspend = (): void => {
    this.giveBack();
    this.timer.refresh();
    // With no listener left, the signal stops the process as it would have.
    process.kill(process.pid, 'SIGTSTP');
  };

  private readonly refresh = (): void => {
    if (!this.isTaken && isInForeground()) {
      this.take();
      // Only the job in the foreground hears of a resize, so Node has to read the size again.
      process.kill(process.pid, 'SIGWINCH');
    }
    this.draw();
  };
}
