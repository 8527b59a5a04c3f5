#!/usr/bin/env node
require('./load.cjs').load().completeWords(process.argv.slice(2));
