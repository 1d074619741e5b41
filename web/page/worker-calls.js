// Calling a worker's functions as if they were local and asynchronous.

/** @typedef {Record<string, (...args: never[]) => unknown>} Functions */

/** @typedef {(share: number) => void} Listener */

/** @template {Functions} F */
export class Remote {
  /** @type {Map<number, {resolve: (value: never) => void, reject: (error: Error) => void, onProgress: Listener}>} */
  #waiting = new Map();
  #calls = 0;
  #worker;

  /** @param {URL} script */
  constructor(script) {
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.onerror = () => this.stop("the worker could not start");
    this.#worker.onmessage = ({ data }) => {
      // Calls are answered in turn, so progress is always that of the oldest.
      if ("share" in data) return this.#waiting.values().next().value?.onProgress(data.share);
      const caller = this.#waiting.get(data.call);
      this.#waiting.delete(data.call);
      if ("error" in data) caller?.reject(new Error(data.error));
      else caller?.resolve(/** @type {never} */ (data.value));
    };
  }

  /**
   * @template {keyof F} K
   * @param {K} name
   * @param {Parameters<F[K]>} args
   * @returns {Promise<Awaited<ReturnType<F[K]>>>}
   */
  call(name, ...args) {
    return this.watch(() => {}, name, ...args);
  }

  /**
   * A call that tells how far it has come.
   * @template {keyof F} K
   * @param {Listener} onProgress
   * @param {K} name
   * @param {Parameters<F[K]>} args
   * @returns {Promise<Awaited<ReturnType<F[K]>>>}
   */
  watch(onProgress, name, ...args) {
    const call = this.#calls++;
    this.#worker.postMessage({ call, name, args });
    return new Promise((resolve, reject) => this.#waiting.set(call, { resolve, reject, onProgress }));
  }

  /**
   * Ends the worker at once, and fails its calls.
   * @param {string} reason
   */
  stop(reason) {
    this.#worker.terminate();
    for (const caller of this.#waiting.values()) caller.reject(new Error(reason));
    this.#waiting.clear();
  }
}

/**
 * In a worker: answers calls to `functions`, once `ready` has settled.
 * @param {Promise<unknown>} ready
 * @param {Functions} functions
 */
export function answer(ready, functions) {
  globalThis.onmessage = async ({ data: { call, name, args } }) => {
    try {
      await ready;
      postMessage({ call, value: functions[name]?.(.../** @type {never[]} */ (args)) });
    } catch (error) {
      postMessage({ call, error: messageOf(error) });
    }
  };
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
