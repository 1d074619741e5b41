// Adding, moving and removing points, by pointer and by keyboard.

import { element } from "./dom.js";
import { EXTENT } from "./examples.js";
import { isMap, panels, placeOf } from "./stage.js";

/** @import { Example, Point } from "./examples.js" */

const MOST_POINTS = 256;
const GRAB_PIXELS = 14;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] };

export class Editor {
  /** @type {Point | undefined} */
  selected;
  #dragging = false;
  #canvas;
  #example;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => Example} example
   * @param {(edited: boolean) => void} onChange told whether the points changed, or only the selection
   */
  constructor(canvas, example, onChange) {
    this.#canvas = canvas;
    this.#example = example;
    canvas.addEventListener("pointerdown", (event) => {
      this.selected = this.#under(event).point;
      this.#dragging = true;
      canvas.setPointerCapture(event.pointerId);
      onChange(false);
    });
    // A touch on a point drags it; anywhere else, it scrolls the page.
    canvas.addEventListener("touchstart", (event) => this.selected && event.preventDefault(), {
      passive: false,
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.#dragging && this.selected) onChange(this.#move(this.#under(event).place));
    });
    canvas.addEventListener("pointercancel", () => {
      this.#dragging = false;
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.#dragging && !this.selected) onChange(this.#add(this.#under(event).place));
      this.#dragging = false;
    });
    canvas.addEventListener("dblclick", () => onChange(this.#remove()));
    canvas.addEventListener("keydown", (event) => {
      const edited = event.altKey || event.metaKey ? undefined : this.#press(event.key);
      if (edited === undefined) return;
      event.preventDefault();
      onChange(edited);
    });
  }

  /**
   * @param {string} key
   * @returns {boolean | undefined} whether the points changed, if the key is one of ours
   */
  #press(key) {
    const { points } = this.#example();
    const [[x = 0, y = 0], arrow] = [this.selected ? placeOf(this.selected) : [], ARROWS[key]];
    if (arrow && this.selected) return this.#move([x + arrow[0], y + arrow[1]]);
    if (key === "Enter") return this.#add([x + 0.2, y + 0.2]);
    if (key === "Delete" || key === "Backspace") return this.#remove();
    if (key !== "[" && key !== "]") return undefined;
    const at = this.selected ? points.indexOf(this.selected) : -1;
    this.selected = points.at((key === "]" ? at + 1 : Math.max(at, 0) - 1) % points.length);
    return false;
  }

  /** @param {PointerEvent} event */
  #under({ offsetX: x, offsetY: y }) {
    const [main, second] = panels(this.#canvas, this.#example());
    const panel = second && x >= second.left && y >= second.top ? second : main;
    /** @param {Point} point */
    const distance = (point) => {
      const [left, top] = panel.pixel(placeOf(point));
      return Math.hypot(left - x, top - y);
    };
    const near = this.#example().points.filter((point) => distance(point) < GRAB_PIXELS);
    return {
      place: panel.place([x, y]),
      point: near.sort((one, other) => distance(one) - distance(other))[0],
    };
  }

  /** @param {number[]} place */
  #move(place) {
    const [x = 0, y = 0] = place.map((value) => Math.max(-EXTENT, Math.min(EXTENT, value)));
    if (this.selected)
      Object.assign(
        this.selected,
        isMap(this.#example()) ? { features: [x, y] } : { features: [x], target: y },
      );
    return this.selected !== undefined;
  }

  /** @param {number[]} place */
  #add(place) {
    const { points } = this.#example();
    if (points.length >= MOST_POINTS) return false;
    this.selected = { features: [], target: Number(element("new-value", HTMLSelectElement).value) };
    points.push(this.selected);
    return this.#move(place);
  }

  #remove() {
    const { points } = this.#example();
    const at = this.selected ? points.indexOf(this.selected) : -1;
    if (at < 0 || points.length <= 2) return false;
    points.splice(at, 1);
    this.selected = undefined;
    return true;
  }
}
