// The main picture: the data, the adversary's particles and both fits.

import { EXTENT } from "./examples.js";
import { Pen, records } from "./pen.js";

/** @import { Example, Point } from "./examples.js" */
/** @import { Frame } from "./game-worker.js" */
/** @import { Pixel } from "./pen.js" */

/** The room above a map for its title. */
const TITLE = 22;

/** A rectangle of the canvas that shows the whole plane. */
class Panel {
  /**
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   */
  constructor(left, top, width, height) {
    this.left = left;
    this.top = top;
    this.width = width;
    this.height = height;
  }

  /**
   * @param {number[]} place
   * @returns {Pixel}
   */
  pixel([x = 0, y = 0]) {
    return [this.left + (this.width * (1 + x / EXTENT)) / 2, this.top + (this.height * (1 - y / EXTENT)) / 2];
  }

  /**
   * @param {Pixel} pixel
   * @returns {[number, number]}
   */
  place([x, y]) {
    return [
      EXTENT * ((2 * (x - this.left)) / this.width - 1),
      EXTENT * (1 - (2 * (y - this.top)) / this.height),
    ];
  }
}

/** @param {Example} example */
export function isMap(example) {
  return example.points[0]?.features.length === 2;
}

/**
 * Where a point is drawn: against its target on a curve, and by its two features on a map.
 * @param {Point} point
 */
export function placeOf({ features, target }) {
  return [...features, target].slice(0, 2);
}

/**
 * One panel for curves; for maps, the robust fit's and the plain one's.
 * @param {HTMLCanvasElement} canvas
 * @param {Example} example
 * @returns {[Panel] | [Panel, Panel]}
 */
export function panels({ clientWidth: width, clientHeight: height }, example) {
  if (!isMap(example)) return [new Panel(0, 0, width, height)];
  const [beside, stacked] = [Math.min(width / 2 - 6, height - TITLE), Math.min(width, height / 2 - TITLE)];
  const side = Math.max(beside, stacked);
  if (stacked > beside) {
    const left = (width - side) / 2;
    return [new Panel(left, TITLE, side, side), new Panel(left, side + 2 * TITLE, side, side)];
  }
  const top = (height - side + TITLE) / 2;
  return [new Panel(width / 2 - 6 - side, top, side, side), new Panel(width / 2 + 6, top, side, side)];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Example} example
 * @param {Frame} frame
 * @param {Point | undefined} selected
 */
export function drawStage(canvas, example, frame, selected) {
  const pen = new Pen(canvas);
  const [main, second] = panels(canvas, example);
  if (second) {
    drawMap(pen, main, frame.robust, example.classes ? frame.band : undefined);
    drawMap(pen, second, frame.plain, undefined);
    pen.text("robust fit", [main.left, main.top - 7], "robust", "left", "600 13px");
    pen.text("plain fit", [second.left, second.top - 7], "plain", "left", "600 13px");
  } else {
    drawCurves(pen, main, frame);
  }
  drawParticles(pen, main, example, frame.particles);
  for (const panel of second ? [main, second] : [main]) {
    for (const point of example.points) {
      const pixel = panel.pixel(placeOf(point));
      pen.dot(pixel, 5, second ? "ink" : "card");
      pen.dot(pixel, 3.8, second ? (point.target > 0.5 ? "robust" : "plain") : "ink");
      if (point === selected) pen.dot(pixel, 9, "ink", { hollow: true });
    }
  }
}

/**
 * @param {Pen} pen
 * @param {Panel} panel
 * @param {Frame} frame
 */
function drawCurves(pen, panel, { robust, plain, band }) {
  for (const tick of [-2, -1, 0, 1, 2]) {
    pen.line([panel.pixel([tick, -EXTENT]), panel.pixel([tick, EXTENT])], "rule");
    pen.line([panel.pixel([-EXTENT, tick]), panel.pixel([EXTENT, tick])], "rule");
  }
  /** @param {ArrayLike<number>} values */
  const curve = (values) =>
    Array.from(values, (y, at) => panel.pixel([EXTENT * ((2 * at + 1) / values.length - 1), y]));
  if (band) {
    const [low, high] = [
      curve(band.filter((_, at) => at % 2 === 0)),
      curve(band.filter((_, at) => at % 2 === 1)),
    ];
    pen.line([...low, ...high.reverse()], "robust", { filled: true, opacity: 0.16 });
  }
  pen.line(curve(plain), "plain", { width: 2, dashed: true });
  pen.line(curve(robust), "robust", { width: 3 });
}

/**
 * A heat map from orange at 0 to blue at 1, greyed where `band` does not settle the class.
 * @param {Pen} pen
 * @param {Panel} panel
 * @param {Float64Array} values
 * @param {Float64Array | undefined} band
 */
function drawMap(pen, panel, values, band) {
  /** @param {import("./pen.js").Colour} colour */
  const channels = (colour) => [1, 3, 5].map((at) => Number.parseInt(pen.css(colour).slice(at, at + 2), 16));
  const [low, high, doubt] = [channels("plain"), channels("robust"), channels("soft")];
  const side = Math.sqrt(values.length);
  const image = new ImageData(side, side);
  values.forEach((value, at) => {
    const unproven = band && (band[2 * at] ?? 0) < 0.5 && (band[2 * at + 1] ?? 0) >= 0.5;
    const strength = Math.min(1, 2 * Math.abs(value - 0.5));
    const colour = value < 0.5 ? low : high;
    const greyed = colour.map(
      (channel, part) => 0.3 * strength * channel + (1 - 0.3 * strength) * (doubt[part] ?? 0),
    );
    image.data.set(unproven ? [...greyed, 85] : [...colour, 125 * strength], 4 * at);
  });
  const cells = new OffscreenCanvas(side, side);
  cells.getContext("2d")?.putImageData(image, 0, 0);
  pen.context.globalAlpha = 1;
  pen.context.imageSmoothingQuality = "high";
  pen.context.drawImage(cells, panel.left, panel.top, panel.width, panel.height);
}

/**
 * @param {Pen} pen
 * @param {Panel} panel
 * @param {Example} example
 * @param {Float64Array} particles
 */
function drawParticles(pen, panel, example, particles) {
  const largest = isMap(example) ? 3 : 4.5;
  for (const [row = 0, weight = 0, ...features] of records(particles, isMap(example) ? 4 : 3)) {
    const point = example.points[row];
    if (!point) continue;
    const [pixel, size] = [panel.pixel(placeOf({ features, target: point.target })), Math.sqrt(weight)];
    pen.line([panel.pixel(placeOf(point)), pixel], "adversary", { opacity: 0.12 + 0.5 * size });
    pen.dot(pixel, 1.2 + largest * size, "adversary", { opacity: 0.4 + 0.45 * size });
  }
}
