// The loop: tell the worker what changed, let it step, and draw what it returns.

import { drawHistory, drawNeurons } from "./charts.js";
import { element, show } from "./dom.js";
import { Editor } from "./editing.js";
import { EXAMPLES } from "./examples.js";
import { gameSettings, setting, watchSettings } from "./settings.js";
import { drawStage, isMap } from "./stage.js";
import { messageOf, Remote } from "./worker-calls.js";

/** @import { Curve } from "./charts.js" */
/** @import { Frame, GameFunctions } from "./game-worker.js" */

const FRAMES_A_GAP = 12;

export class Playground {
  /** @type {Remote<GameFunctions>} */
  #worker = new Remote(new URL("game-worker.js", import.meta.url));
  #stage = element("stage", HTMLCanvasElement);
  #editor = new Editor(
    this.#stage,
    () => this.#example,
    (edited) => this.#edited(edited),
  );
  #example;
  /** @type {Frame | undefined} */
  #frame;
  #history = newHistory();
  #playing = true;
  #busy = false;
  /** What the worker has yet to be told. */
  #pending = { restart: true, points: false, steps: 0 };

  constructor() {
    watchSettings((name) => this.#restart(name === "data"));
    this.#example = chosenExample();
    element("play", HTMLButtonElement).onclick = () => {
      if (this.#frame?.finished) this.#pending.restart = true;
      this.#play(!this.#playing);
    };
    element("step", HTMLButtonElement).onclick = () => {
      this.#pending.steps += 1;
      this.#play(false);
    };
    element("reset", HTMLButtonElement).onclick = () => this.#restart(true);
    new ResizeObserver(() => this.#draw()).observe(this.#stage);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#draw();
    this.#play(true);
  }

  /** @param {boolean} withFreshPoints */
  #restart(withFreshPoints) {
    if (withFreshPoints) {
      this.#example = chosenExample();
      this.#editor.selected = undefined;
    }
    this.#pending.restart = true;
    this.#play(this.#playing || this.#frame?.finished === true);
    this.#frame = undefined;
  }

  /** @param {boolean} edited */
  #edited(edited) {
    this.#draw();
    if (!edited) return;
    this.#pending.points = true;
    this.#play(this.#playing || this.#frame?.finished === true);
  }

  /** @param {boolean} playing */
  #play(playing) {
    this.#playing = playing;
    show("play", playing ? "Pause" : "Play");
    if (!this.#busy) void this.#run();
  }

  #hasNews() {
    return this.#pending.restart || this.#pending.points || this.#pending.steps > 0;
  }

  async #run() {
    this.#busy = true;
    try {
      while (this.#playing || this.#hasNews()) {
        await this.#advance();
        await new Promise(requestAnimationFrame);
      }
    } catch (error) {
      show("fault", messageOf(error));
      this.#play(false);
    }
    this.#busy = false;
  }

  async #advance() {
    const [{ restart, points, steps }, example] = [this.#pending, this.#example];
    this.#pending = { restart: false, points: false, steps: 0 };
    if (restart) {
      await this.#worker.call("start", example.points, gameSettings(example.classes));
      this.#history = newHistory();
      show("fault", "");
    } else if (points) {
      await this.#worker.call("setPoints", example.points);
    }
    // Most happens early, so those steps are shown slowly.
    const history = this.#history;
    const pace = Math.min(12, 1 + Math.floor(history.steps / 60));
    const frame = await this.#worker.call(
      "advance",
      this.#playing ? pace : steps,
      history.frames++ % FRAMES_A_GAP === 0,
    );
    if (this.#pending.restart) return;

    history.steps += frame.steps;
    if (frame.steps > 0) {
      history.robust.push([history.steps, frame.loss]);
      history.plain.push([history.steps, frame.plainLoss]);
    }
    if (frame.gap !== undefined) history.gaps.push([history.steps, frame.gap]);
    this.#frame = frame;
    if (frame.finished && !this.#hasNews()) this.#play(false);
    this.#draw();
  }

  #draw() {
    const [example, frame, { steps, robust, plain, gaps }] = [this.#example, this.#frame, this.#history];
    if (!frame) return;
    document.querySelector("main")?.classList.toggle("maps", isMap(example));
    element("band-key", HTMLElement).hidden = !frame.band || (isMap(example) && !example.classes);
    show(
      "band-meaning",
      isMap(example) ? "class not proven within the budget" : "proven range within the budget",
    );
    show("steps", String(steps));
    show("loss", robust.at(-1)?.[1].toFixed(4) ?? "");
    show("gap", gaps.at(-1)?.[1].toFixed(4) ?? "");
    drawStage(this.#stage, example, frame, this.#editor.selected);
    drawHistory(
      element("losses", HTMLCanvasElement),
      [
        ["plain", plain],
        ["robust", robust],
      ],
      steps,
    );
    drawHistory(element("gaps", HTMLCanvasElement), [["adversary", gaps]], steps);
    drawNeurons(element("neurons", HTMLCanvasElement), frame.neurons, isMap(example) ? 2 : 1);
  }
}

/** @returns {{steps: number, frames: number, robust: Curve, plain: Curve, gaps: Curve}} */
function newHistory() {
  return { steps: 0, frames: 0, robust: [], plain: [], gaps: [] };
}

function chosenExample() {
  const make = EXAMPLES[setting("data")];
  if (!make) throw new Error("the form names a data set that does not exist");
  return make();
}
