// Compiles the whole bundle ahead of time, and saves V8's code for bin/load.cjs.
const { writeFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');

setFlagsFromString('--no-lazy');
const { script, cacheFile } = require('../bin/load.cjs').load();
// V8 accepts a cache only under the flags that it was saved with.
setFlagsFromString('--lazy');
writeFileSync(cacheFile, script.createCachedData());
