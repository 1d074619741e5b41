// The settings form, which lives in the URL.

import { element, show } from "./dom.js";

/** @import { Adversary, Settings } from "./wasd.js" */

const form = element("settings", HTMLFormElement);
const fields = [...form.querySelectorAll("input, select")].filter(
  /** @returns {field is HTMLInputElement | HTMLSelectElement} */
  (field) => field.hasAttribute("name"),
);
const defaults = new Map(fields.map((field) => [field.name, field.value]));

/** @param {string} name */
export function setting(name) {
  return fields.find((field) => field.name === name)?.value ?? "";
}

/**
 * Fills the form from the URL, and keeps the URL up with it.
 * @param {(name: string) => void} onChange
 */
export function watchSettings(onChange) {
  const given = new URLSearchParams(location.search);
  for (const field of fields) {
    field.value = given.get(field.name) ?? field.value;
    if (field.value === "" || !field.checkValidity()) field.value = defaults.get(field.name) ?? "";
    field.addEventListener("input", () => {
      if (!field.checkValidity()) return;
      const changed = fields.filter(({ name, value }) => value !== defaults.get(name));
      const query = new URLSearchParams(changed.map(({ name, value }) => [name, value]));
      history.replaceState(null, "", changed.length ? `?${query}` : location.pathname);
      showValues();
      onChange(field.name);
    });
  }
  form.addEventListener("submit", (event) => event.preventDefault());
  showValues();
}

/** @returns {Adversary} */
function adversary() {
  const budget = Number(setting("budget"));
  switch (setting("adversary")) {
    case "radius":
      return { radius: budget };
    case "cost":
      return { cost: 1 / budget };
    default:
      return { ball: { radius: budget, norm: setting("adversary") === "round" ? "two" : "infinity" } };
  }
}

function showValues() {
  const budget = Number(setting("budget"));
  show(
    "budget-value",
    setting("adversary") === "cost" ? `cost ${(1 / budget).toPrecision(2)}` : `${budget} σ`,
  );
  for (const name of ["particles", "neurons", "weightRate"]) show(`${name}-value`, setting(name));
}

/**
 * @param {boolean} classes
 * @returns {Settings}
 */
export function gameSettings(classes) {
  return {
    adversary: adversary(),
    activation: /** @type {Settings["activation"]} */ (setting("activation")),
    method: /** @type {Settings["method"]} */ (setting("method")),
    loss: classes ? "logistic" : "squared",
    neurons: Number(setting("neurons")),
    particles: Number(setting("particles")),
    weightRate: Number(setting("weightRate")),
    seed: Number(setting("seed")),
  };
}
