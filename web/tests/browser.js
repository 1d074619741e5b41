// Chromium, and the built site served on this machine under a sub-path.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { chromium } from "playwright-core";

const SITE = new URL("../../target/site/", import.meta.url);
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export async function launch() {
  const files = new Map(readdirSync(SITE).map((name) => [name, readFileSync(new URL(name, SITE))]));
  /** @type {string[]} */
  const served = [];
  const server = createServer((request, response) => {
    const name = /^\/some\/path\/([^?]*)/.exec(request.url ?? "")?.[1]?.replace(/^$/, "index.html") ?? "";
    served.push(name);
    response.writeHead(files.has(name) ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "text/plain" });
    response.end(files.get(name));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const executablePath =
    process.env.WASD_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const close = () => browser.close().finally(() => server.close());
  return { browser, files, served, close, url: `http://127.0.0.1:${port}/some/path/` };
}

/**
 * A table whose last column follows from the others.
 * @param {number} rows
 * @param {string[]} names
 */
export function table(rows, names) {
  const lines = Array.from({ length: rows }, (_, row) => {
    const features = names.slice(1).map((_, column) => Math.sin((row + 1) * (1.1 + column * Math.SQRT2)));
    const target = features.reduce((sum, value, column) => sum + Math.sin((2 - column / 4) * value), 0);
    return [...features, target].map((value) => value.toFixed(4)).join(",");
  });
  return [names.join(","), ...lines, ""].join("\n");
}
