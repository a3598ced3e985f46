// Times the built page on the coding-agent preset. Run it as `./dev bench planner`.
import { withSite } from "./harness.js";

async function report(page, name, moves) {
  const times = await page.evaluate(async (moves) => {
    const slider = document.querySelectorAll("input[type=range]")[1];
    const times = [];
    for (let move = 0; move < moves; move++) {
      await new Promise(requestAnimationFrame);
      const before = document.querySelector("#verdict").textContent;
      const start = performance.now();
      slider.value = -0.5 + (move % 40) * 0.05;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      // Views update in microtasks; reading a size then forces layout.
      for (let turn = 0; turn < 200; turn++) await null;
      document.body.getBoundingClientRect();
      times.push(performance.now() - start);
      if (document.querySelector("#verdict").textContent === before) throw new Error("the page did not update");
    }
    return times.sort((a, b) => a - b);
  }, moves);
  const at = (share) => times[Math.floor(share * (moves - 1))].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, ${moves} moves`);
}

await withSite((open) => open("", async (page) => {
  await page.getByRole("button", { name: "Coding agent" }).click();
  await report(page, "frequency slider", 200);
  await page.getByText("Compare models", { exact: true }).click();
  await page.locator(".comparison").waitFor();
  await report(page, "the same, with every model compared", 40);
}));
