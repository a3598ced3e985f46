// The audit beside ccusage, on the same generated folders in the same run. Run it as `./dev bench audit`. Linux only.
import { deepEqual, ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { generate } from "./generate.js";
import { median, withSite } from "./harness.js";

const RUNS = 7;
const CCUSAGE = `node_modules/@ccusage/ccusage-linux-${process.arch}/bin/ccusage`;
const PEER = [CCUSAGE, ..."claude daily --offline --json --mode calculate -z UTC".split(" ")];
// Node cannot read a child's peak memory.
const MEASURE = `import os, subprocess, sys, time
os.chmod(sys.argv[2], 0o755)
start = time.perf_counter()
usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=open(sys.argv[1], "w")).pid, 0)[2]
print(time.perf_counter() - start, usage.ru_maxrss / 1024)`;

function native(folder, command) {
  const figures = execFileSync("python3", ["-c", MEASURE, `${folder}/output`, ...command], { env: { ...process.env, CLAUDE_CONFIG_DIR: folder } });
  const [seconds, megabytes] = figures.toString().split(" ").map(Number);
  return { seconds, megabytes, output: JSON.parse(readFileSync(`${folder}/output`)) };
}

/** The largest peak among the browser's renderers, which hold the page and its worker. */
function rendererMegabytes() {
  const read = (pid, file) => { try { return readFileSync(`/proc/${pid}/${file}`, "utf8"); } catch { return ""; } };
  const renderers = readdirSync("/proc").filter((pid) => read(pid, "cmdline").includes("--type=renderer"));
  return Math.max(...renderers.map((pid) => read(pid, "status").match(/VmHWM:\s*(\d+)/)?.[1] / 1024));
}

/** From the choice of the folder to the verdict. The worker started when the view opened. */
async function inBrowser(page, folder) {
  await page.locator("input[webkitdirectory]").waitFor({ state: "attached" });
  await page.evaluate(() => {
    window.timing = new Promise((resolve) => {
      let [start, last, longest] = [0, 0, 0];
      addEventListener("change", () => (start = last = performance.now()), true);
      setInterval(() => start && ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]), 10);
      new MutationObserver(() => {
        const headline = document.querySelector("#answer .verdict h2")?.textContent;
        if (headline) resolve({ seconds: (performance.now() - start) / 1000, longest: Math.max(longest, performance.now() - last), headline });
      }).observe(document.body, { childList: true, subtree: true });
    });
  });
  // A browser that has just started is still busy starting.
  await page.waitForTimeout(1500);
  await page.locator("input[webkitdirectory]").setInputFiles(`${folder}/projects`);
  return { ...(await page.evaluate(() => window.timing)), megabytes: rendererMegabytes() };
}

async function withFolder(kind, bytes, use) {
  const folder = mkdtempSync(`${tmpdir()}/cachecurve-bench-`);
  try {
    generate(folder, kind, bytes);
    await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const ours = (folder) => native(folder, ["../target/release/cachecurve", "audit", `${folder}/projects`, "--by", "day", "--json"]);
const figures = (runs) => ({
  seconds: +median(runs.map((run) => run.seconds)).toFixed(3),
  megabytes: Math.round(median(runs.map((run) => run.megabytes))),
  ...(runs[0].longest && { "longest stall, ms": Math.round(median(runs.map((run) => run.longest))) }),
});

await withSite(async (open) => {
  for (const kind of ["realistic", "short"]) {
    await withFolder(kind, 200e6, async (folder) => {
      const runs = { ccusage: [], "ccusage, one thread": [], "command line": [], browser: [] };
      for (let run = 0; run < RUNS; run++) {
        const round = [native(folder, PEER), native(folder, [...PEER, "--single-thread"]), ours(folder), await open("view=audit", (page) => inBrowser(page, folder))];
        Object.values(runs).forEach((list, index) => list.push(round[index]));
        const [{ totals }, { total }] = [round[0].output, round[2].output];
        deepEqual([total.uncached, total.write, total.read, total.output], [totals.inputTokens, totals.cacheCreationTokens, totals.cacheReadTokens, totals.outputTokens]);
        ok(Math.abs(total.cost.USD - totals.totalCost) < 1e-4 && round[3].headline.includes(totals.totalCost.toLocaleString("en", { style: "currency", currency: "USD" })));
      }
      console.log(`200 MB of ${kind} lines, ${runs["command line"][0].output.total.requests} requests; equal totals; medians of ${RUNS}`);
      console.table(Object.fromEntries(Object.entries(runs).map(([name, list]) => [name, figures(list)])));
    });
  }
  await withFolder("short", 452e6, async (folder) => {
    const replay = () => native(folder, ["../target/release/cachecurve", "replay", `${folder}/projects`, "--json"]);
    const runs = Array.from({ length: RUNS }, () => [ours(folder), replay()]);
    console.log(`${runs[0][1].output.requests} requests replayed under ${runs[0][1].output.policies.length} policies; each time includes reading them`);
    console.table({ audit: figures(runs.map((run) => run[0])), replay: figures(runs.map((run) => run[1])) });
  });
  const growth = {};
  for (const [kind, megabytes] of [["realistic", 500], ["realistic", 1000], ["realistic", 2000], ["short", 2000]]) {
    await withFolder(kind, megabytes * 1e6, async (folder) => {
      const run = await open("view=audit", (page) => inBrowser(page, folder));
      growth[`${megabytes} MB, ${kind}`] = { requests: ours(folder).output.total.requests, ...figures([run]) };
    });
  }
  console.log("Growth in the browser");
  console.table(growth);
});
