import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { chromium } from "playwright-core";

/** Serves the built site, and gives `use` a function that opens it in a fresh browser. */
export async function withSite(use) {
  const server = createServer((request, response) => response.end(readFileSync(`../dist${request.url === "/" ? "/index.html" : request.url}`)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  await use(async (pairs, run) => {
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(300_000);
    await page.goto(`http://127.0.0.1:${server.address().port}/#${pairs}`);
    return run(page).finally(() => browser.close());
  });
  server.close();
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
