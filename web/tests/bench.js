// The same fit of 100,000 rows in Chromium and natively on one thread.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launch, table } from "./browser.js";

const WASD = fileURLToPath(new URL("../../target/release/wasd", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "wasd-"));
const file = join(folder, "table.csv");
const { browser, url, close } = await launch();

for (const rows of [1000, 100_000]) {
  writeFileSync(file, table(rows, [..."abcdefgh", "y"]));
  const page = await browser.newPage();
  await page.goto(url);
  await page.click("#play");
  await page.setInputFiles("#file", file);
  await page.waitForSelector("#features input");
  let start = performance.now();
  await page.click("#train");
  await page.waitForSelector("#result", { timeout: 600_000 });
  const web = performance.now() - start;
  await page.close();

  const ratios = (process.arch === "x64" ? ["avx2", "best"] : ["best"]).map((isa) => {
    start = performance.now();
    execFileSync(WASD, [
      "fit",
      file,
      "--target",
      "y",
      "--out",
      join(folder, "model.json"),
      "--threads",
      "1",
      "--isa",
      isa,
    ]);
    const native = performance.now() - start;
    return `${isa} ${(native / 1e3).toFixed(2)} s (${(web / native).toFixed(1)}x)`;
  });
  console.log(`${rows} rows: Chromium ${(web / 1e3).toFixed(2)} s; native ${ratios.join(", ")}`);
}
await close();
rmSync(folder, { recursive: true });
