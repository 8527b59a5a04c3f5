/** A pause of this process that is longer than this blurs what the suites measure. */
const STALL = 700;
const BEAT = 50;
const ATTEMPTS = 3;

/**
 * Runs `observe(attempt)` against a live controller, and returns what it saw. If this machine stalled
 * meanwhile, that is thrown away unjudged and it runs again. Nothing else is ever tried twice: so
 * `observe` only gathers, and the caller asserts.
 */
export async function withoutStall(observe) {
  for (let attempt = 1; ; attempt++) {
    let [last, longest] = [performance.now(), 0];
    const heartbeat = setInterval(() => {
      longest = Math.max(longest, performance.now() - last - BEAT);
      last = performance.now();
    }, BEAT);
    const seen = await observe(attempt).finally(() => clearInterval(heartbeat));
    if (longest <= STALL || attempt === ATTEMPTS) return seen;
    console.log(`The machine stalled for ${Math.round(longest)} ms, so this run is not judged.`);
  }
}
