#!/usr/bin/env node
require('./load.cjs').load().main(process.argv.slice(2), __dirname);
