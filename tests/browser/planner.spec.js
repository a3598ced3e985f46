import { RARE_CALLS as PAIRS, expect, test, verdict } from "./fixtures.js";

const RARE_CALLS = `./#${PAIRS}`;

test("opens on an example that fits the first screen", async ({ page }) => {
  await page.goto("./");
  // 4,320 × (8,200 × $2 + 100 × $10) per million.
  await expect(verdict(page)).toContainText(/Use the 1-hour cache: .* instead of \$75\.17/);
  for (const part of ["#model", "#output", "figure"]) await expect(page.locator(part)).toBeInViewport({ ratio: 1 });
  await expect(page).toHaveURL(/#prices=.*&start=.*&v=1$/);
  await page.locator(".frame").hover();
  await expect(page.locator(".readout")).toContainText("no cache: $69.12");
});

test("says when caching loses money", async ({ page }) => {
  await page.goto(RARE_CALLS);
  await expect(verdict(page)).toHaveText("Caching loses money: the 5-minute cache costs $15.41 a month instead of $12.53 (+23%)");
});

test("copy, reload, back and a pasted link keep the numbers", async ({ page, context }) => {
  await page.goto(RARE_CALLS);
  await page.locator("#prefix").fill("16k");
  await expect(verdict(page)).toContainText("$24.05");
  await expect(page).toHaveURL(/prefix=16000/);
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.reload();
  await expect(verdict(page)).toContainText("$24.05");
  await page.goBack();
  await expect(verdict(page)).toContainText("$12.53");
  for (const tab of [page, await context.newPage()]) {
    await tab.goto(link);
    await expect(verdict(tab)).toContainText("$24.05");
  }
});

test("bad input gets a message beside its field and changes nothing", async ({ page }) => {
  await page.goto(RARE_CALLS);
  for (const [text, message] of [["", "Enter a value."], ["-1", "negative"], ["abc", "not a number"], ["1e30", "from 0 to"]]) {
    await page.locator("#prefix").fill(text);
    await expect(page.locator("#prefix-message")).toContainText(message);
    await expect(verdict(page)).toContainText("$12.53");
  }
  await page.goto("./#prices=2027-01-01&start=2027-01-01&model=<b>x</b>&prefix=9000");
  await expect(page.getByRole("alert")).toContainText(/cut off.*model=<b>x<\/b>: The price table has no such model/s);
  await expect(page.locator("#prefix")).toHaveValue("9000");
});

test("the picker, sliders, presets and folds drive the result", async ({ page }) => {
  await page.goto("./");
  for (const name of ["Cost by frequency", "Show the working", "Prices"]) await page.getByText(name, { exact: true }).click();
  await page.getByLabel("Cumulative cost, 0 to 10 reuses").check();
  const pick = async (search) => {
    await page.locator("#model").click();
    await page.keyboard.type(search);
    await page.keyboard.press("Enter");
  };
  await pick("gemini 3.8");
  await page.getByRole("button", { name: "1-hour cache object" }).click();
  await page.locator("#ttl").fill("2h");
  await expect(page).toHaveURL(/gemini-3.8-flash&ttl=2h/);
  await pick("deepseek v4 pro");
  await expect(verdict(page)).toContainText("Budget");
  await expect(page.locator(".assumptions")).toContainText("promises no hits");
  await pick("custom");
  await page.locator("#price_in").fill("");
  await page.locator("#price_in").pressSequentially("10.05");
  await page.getByLabel("Prefix length slider").fill("5");
  await expect(page.locator("#prefix")).toHaveValue("100000");
  await page.getByRole("button", { name: "Rare calls" }).click();
  await expect(page).toHaveURL(/price_in=10.05&.*prefix=8000&.*rate=1\/h&arrivals=even/);
});

test("a link on an older table keeps its numbers and offers to reprice", async ({ page }) => {
  // 100,000 tokens an hour. Old table: one write at $5, then 719 reads and 1,440 pings at $0.40.
  // The new one adds a 12-hour TTL: one write at $12.50 and 719 reads at $0.50.
  await page.goto("./#prices=2026-09-02&start=2027-01-01&model=openai/gpt-5.6-sol&prefix=100k&fresh=0&output=0&rate=1/h&arrivals=even&v=1");
  await expect(page.locator(".notice")).toContainText("costs $37.20; here it is $86.86");
  await page.getByRole("link", { name: "Reprice" }).click();
  await expect(verdict(page)).toContainText("instead of $360.00");
});

test("the coding agent gets advice, settings and a comparison", async ({ page }) => {
  await page.goto("./#model=anthropic/claude-sonnet-4-6");
  await page.getByRole("button", { name: "Coding agent" }).click();
  await expect(verdict(page)).toContainText("instead of $36,746.44");
  await expect(page.locator("label[for=rate]")).toHaveText("Conversations");
  for (const name of ["What would change this", "What to set", "Compare models"]) await page.locator("summary", { hasText: name }).click();
  await expect(page.getByText("At half the traffic")).toBeVisible();
  await expect(page.locator("pre")).toContainText("cache_control");
  await page.getByRole("textbox", { name: "Search models" }).fill("deepseek v4 pro");
  await page.locator(".comparison").getByRole("button").click();
  await expect(verdict(page)).toContainText("Budget");
});

test("a table that fails to load says so, and can be retried", async ({ page }) => {
  await page.route("**/*.table", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto("./");
  await expect(page.getByRole("alert")).toContainText("could not be loaded: HTTP 503");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(verdict(page)).toBeVisible();
});

test("a phone needs no sideways scrolling", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto("./");
  await expect(verdict(page)).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
