// The small charts: curves by step, and the neurons.

import { Pen, records } from "./pen.js";

/** @import { Colour, Pixel } from "./pen.js" */
/** @typedef {[step: number, value: number][]} Curve */

const LEFT = 40;
const SMALLEST = 1e-5;

/**
 * Curves on a logarithmic axis.
 * @param {HTMLCanvasElement} canvas
 * @param {[Colour, Curve][]} curves
 * @param {number} steps
 */
export function drawHistory(canvas, curves, steps) {
  const pen = new Pen(canvas);
  /** @param {number} value */
  const decade = (value) => Math.log10(Math.max(value, SMALLEST));
  const decades = curves.flatMap(([, curve]) => curve.map(([, value]) => decade(value)));
  const top = Math.ceil(decades.reduce((most, it) => Math.max(most, it), -1));
  const bottom = Math.floor(decades.reduce((least, it) => Math.min(least, it), top - 1));
  /** @type {(step: number, decade: number) => Pixel} */
  const pixel = (step, decade) => [
    LEFT + ((pen.width - LEFT) * step) / Math.max(steps, 1),
    7 + ((pen.height - 14) * (top - decade)) / (top - bottom),
  ];
  for (let tick = top; tick >= bottom; tick -= Math.ceil((top - bottom) / 4)) {
    const [, y] = pixel(0, tick);
    pen.line(
      [
        [LEFT, y],
        [pen.width, y],
      ],
      "rule",
    );
    pen.text(
      Math.abs(tick) < 4 ? String(Number(`1e${tick}`)) : `1e${tick}`,
      [LEFT - 5, y + 4],
      "soft",
      "right",
    );
  }
  for (const [colour, curve] of curves) {
    pen.line(
      curve.map(([step, value]) => pixel(step, decade(value))),
      colour,
      { width: 1.8 },
    );
  }
}

/**
 * Each neuron at its slope and bias or, with two features, at its two slopes.
 * @param {HTMLCanvasElement} canvas
 * @param {Float64Array} numbers
 * @param {number} features
 */
export function drawNeurons(canvas, numbers, features) {
  const pen = new Pen(canvas);
  const neurons = records(numbers, 3 + features).map(([weight = 0, a = 0, bias = 0, x = 0, y = bias]) => ({
    weight,
    a,
    x,
    y,
  }));
  const reach = 1.15 * Math.max(...neurons.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)]));
  const [middle, level] = [pen.width / 2, pen.height / 2];
  pen.line(
    [
      [0, level],
      [pen.width, level],
    ],
    "rule",
  );
  pen.line(
    [
      [middle, 0],
      [middle, pen.height],
    ],
    "rule",
  );
  pen.text(features === 1 ? "slope" : "first slope", [pen.width, level - 4], "soft", "right");
  pen.text(features === 1 ? "bias" : "second slope", [middle + 4, 10], "soft", "left");
  for (const { weight, a, x, y } of neurons) {
    const radius = 1 + 3.2 * Math.sqrt(weight * neurons.length);
    pen.dot([middle * (1 + x / reach), level * (1 - y / reach)], radius, "robust", {
      opacity: 0.8,
      hollow: a < 0,
    });
  }
}
