// Runs the example once, and saves what V8 compiled for it, for bin/load.cjs. Compiling everything
// ahead would make a cache that takes longer to load than it saves.
const { writeFileSync } = require('node:fs');

const { main, script, cacheFile } = require('../bin/load.cjs').load();
process.on('exit', () => writeFileSync(cacheFile, script.createCachedData()));
main(['explain', 'web', '-f', 'examples/starting-pods.json'], __dirname);
