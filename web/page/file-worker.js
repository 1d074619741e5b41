// Reads and fits a user's file. The second module is fetched only when this worker starts.

import init, { cHeader, columns, fit, inspect } from "./wasd-files.js";
import { answer } from "./worker-calls.js";

/** @import { Choice } from "./wasd-files.js" */

const functions = {
  columns,
  inspect,
  cHeader,
  /**
   * @param {Uint8Array} bytes
   * @param {Choice} choice
   */
  fit: (bytes, choice) => fit(bytes, choice, (done, expected) => postMessage({ share: done / expected })),
};

/** @typedef {typeof functions} FileFunctions */

answer(init(), functions);
