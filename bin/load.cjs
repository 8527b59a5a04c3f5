// Runs the bundle with V8's compiled code from the build, which Node 20 cannot cache by itself.
// Under any other Node than the one that built it there is no cache, and V8 compiles as usual.
const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { Script } = require('node:vm');

const directory = path.join(__dirname, '..', 'dist');
const bundle = path.join(directory, 'main.cjs');
const cacheFile = path.join(directory, `main.${process.version}-${process.arch}.cache`);

function load() {
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(bundle, 'latin1')}\n})`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(source, { filename: 'dist/main.cjs', cachedData });
  const loaded = { exports: {} };
  script.runInThisContext()(loaded, createRequire(bundle), bundle, directory);
  return { ...loaded.exports, script, cacheFile };
}

module.exports = { load };
