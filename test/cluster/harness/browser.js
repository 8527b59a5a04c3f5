import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { tempFile } from '../../support/run.js';
import { systemProgram } from './binaries.js';

/** Opens a page's text in headless Chromium. `faults` gathers its errors, dialogs and requests for anything else. */
export async function openPage(html, options = {}) {
  const browser = await chromium.launch({ executablePath: systemProgram('chromium') });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 1200, height: 1000 },
    timezoneId: 'UTC',
    ...options,
  });
  const address = pathToFileURL(tempFile('page.html', html)).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url() !== address && faults.push(request.url()));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  await page.goto(address);
  return { page, faults };
}
