// A thread that searches for one HPA's spec at a time. It is bundled apart from the commands.
import { parentPort } from 'node:worker_threads';
import { tune, type Job } from './lib/simulation/tuning/tune.ts';

parentPort?.on('message', (job: Job) => parentPort?.postMessage(tune(job)));
