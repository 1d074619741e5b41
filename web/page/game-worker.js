// Plays the robust and the plain game side by side, and samples them for drawing.

import { EXTENT } from "./examples.js";
import init, { Game } from "./wasd.js";
import { answer } from "./worker-calls.js";

/** @import { Point } from "./examples.js" */
/** @import { Settings } from "./wasd.js" */

/** Samples across the stage: of a curve, and of each side of a map. */
const CURVE = 240;
const MAP = 64;
const STEPS = 4000;

/** @type {{robust: Game, plain: Game, grid: Float64Array, width: number, proves: boolean} | undefined} */
let games;

/**
 * @param {Point[]} points
 * @returns {[Float64Array, Float64Array]}
 */
function arrays(points) {
  const features = Float64Array.from(points.flatMap((point) => point.features));
  return [features, Float64Array.from(points, (point) => point.target)];
}

/** @param {number} width */
function grid(width) {
  const count = width === 1 ? CURVE : MAP;
  const ticks = Array.from({ length: count }, (_, at) => EXTENT * ((2 * at + 1) / count - 1));
  return Float64Array.from(width === 1 ? ticks : ticks.flatMap((y) => ticks.flatMap((x) => [x, -y])));
}

const functions = {
  /**
   * @param {Point[]} points
   * @param {Settings} settings
   */
  start(points, settings) {
    const [features, targets] = arrays(points);
    const shared = { ...settings, epochs: STEPS, prior: 0.2 };
    const robust = new Game(features, targets, shared);
    const plain = new Game(features, targets, { ...shared, adversary: "none" });
    games?.robust.free();
    games?.plain.free();
    const width = features.length / targets.length;
    const proves = typeof settings.adversary === "object" && "ball" in settings.adversary;
    games = { robust, plain, grid: grid(width), width, proves };
  },

  /** @param {Point[]} points */
  setPoints(points) {
    games?.robust.setRows(...arrays(points));
    games?.plain.setRows(...arrays(points));
  },

  /**
   * Takes some steps, and returns all that is drawn.
   * @param {number} steps
   * @param {boolean} withGap
   */
  advance(steps, withGap) {
    if (!games) throw new Error("no game has been started");
    const { robust, plain, grid, width, proves } = games;
    return {
      steps: Math.min(steps, robust.stepsLeft),
      loss: robust.step(steps),
      plainLoss: plain.step(steps),
      finished: robust.stepsLeft === 0,
      gap: withGap || robust.stepsLeft === 0 ? robust.gap() : undefined,
      robust: robust.predict(grid),
      plain: plain.predict(grid),
      band: proves ? robust.range(grid, width === 1 ? 12 : 1) : undefined,
      particles: robust.particles(),
      neurons: robust.neurons(),
    };
  },
};

/** @typedef {typeof functions} GameFunctions */
/** @typedef {ReturnType<typeof functions.advance>} Frame */

answer(init(), functions);
