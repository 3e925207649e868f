// Painting a data set: a class, a brush size, a part, and undo.

import { box, button, clamp, dropdown, element, range, setText } from "../drawing/dom.js";
import { FittedPicture } from "../drawing/fit.js";
import { glyph } from "../drawing/marks.js";
import { partedRows } from "../map/layers.js";
import { Stroke } from "../map/stroke.js";
import { pointOf } from "../stage/lookup.js";

/** @import { Edit } from "../hosts/edits.js" */
/** @import { ClassStyle, Extent, Numbers, Point } from "../types.js" */
/** @typedef {{at: Point, code: number, part: number}} Dot */
/**
 * @typedef {object} Content As `hand.painter` makes it.
 * @property {Extent} plane
 * @property {ClassStyle[]} classes
 * @property {Numbers} points
 * @property {Numbers} codes
 * @property {Numbers} parts
 * @property {string[]} partNames
 * @property {number} most
 * @property {string} full
 * @property {[string, string][]} starts
 * @property {boolean} canUndo
 * @property {boolean} tools
 * @property {string} message
 */

const ERASER = -1;
const RADII = [0, 12, 22, 36, 56]; // in pixels; the first places one point at a time
const REACH_PIXELS = 9; // a single point that is placed this near an old one takes its place
const GAP_PIXELS = 10; // along a stroke, from one point to the next

export class DataPainter extends FittedPicture {
  /** @type {Content | undefined} */
  #content;
  #code = 0;
  /** What the stroke under way has painted or erased. @type {Point[]} */
  #touched = [];
  /** Where the stroke last placed a point. @type {Point | undefined} */
  #last;
  #stroke = new Stroke(
    () => this.#moved(),
    (path) => this.#ended(path),
  );
  #classes = element("div", { class: "switch", role: "group", "aria-label": "Class" });
  #size = element("input", { type: "range", min: "0", max: `${RADII.length - 1}`, value: "2", "aria-label": "Size" });
  #part = dropdown("Part", [], () => {});
  #start = dropdown("Start from", [], (name) => {
    this.#start.select.value = "";
    this.edits.send("start", { name });
  });
  #undo = button("Undo", () => this.edits.send("undo", { subject: "data" }));
  #tools = box(
    "kit",
    this.#classes,
    element("label", { class: "field size", title: "The smallest places one point at a time." }, "Size", this.#size),
    this.#part.element,
    this.#undo,
  );
  #about = element("p", { class: "caption", role: "status" });
  #foot = box("kit", this.#about, this.#start.element);
  element = box("stage still painter", box("whole", this.#tools, this.#stroke.map.element, this.#foot));

  /** @param {Content} content */
  show(content) {
    if (!this.#content) this.#fill(content);
    this.#content = content;
    this.#undo.disabled = !content.canUndo;
    this.#tools.hidden = this.#start.element.hidden = !content.tools;
    this.#stroke.map.sketching = content.tools;
    this.adapt();
    this.#stroke.map.setExtent(content.plane);
    this.#draw(content);
  }

  /** @param {Content} content */
  #fill({ classes, partNames, starts }) {
    const choose = (/** @type {number} */ code) => {
      this.#code = code;
      buttons.forEach((own, at) => {
        own.setAttribute("aria-pressed", `${codes[at] === code}`);
      });
    };
    const codes = [...range(classes.length), ERASER];
    const buttons = codes.map((code) => {
      if (code === ERASER) return button("Erase", () => choose(code));
      const { name, colour, shape } = classes[code];
      const made = button(name, () => choose(code), { "aria-label": `Class ${name}` });
      made.prepend(element("b", { style: `color:${colour}` }, glyph(shape)));
      return made;
    });
    this.#classes.append(...buttons);
    choose(0);
    this.#part.select.append(new Option("any", ""), ...partNames.map((name) => new Option(name, name)));
    this.#start.select.append(new Option("…", ""), ...starts.map(([value, text]) => new Option(text, value)));
  }

  get #radius() {
    return RADII[this.#size.valueAsNumber];
  }

  /** The server's points, with the pending edits applied. @param {Content} content @returns {Dot[]} */
  #dots({ points, codes, parts, partNames }) {
    let dots = Array.from(codes, (code, i) => ({ at: pointOf(points, i), code, part: parts[i] }));
    for (const edit of [...this.edits.pending, this.#edit()]) {
      /** @type {Point[]} */
      const touched = edit.points ?? [];
      const gone = new Set(touched.map(String));
      dots = dots.filter(({ at }) => !gone.has(`${at}`));
      const part = Math.max(0, partNames.indexOf(edit.part));
      if (edit.do === "paint") dots.push(...touched.map((at) => ({ at, code: edit.code, part })));
    }
    return dots;
  }

  /** The stroke under way. @returns {Edit} */
  #edit() {
    const [code, part] = [this.#code, this.#part.select.value];
    return { id: 0, do: code === ERASER ? "erase" : "paint", points: this.#touched, code, part };
  }

  #moved() {
    const [content, { path }] = [this.#content, this.#stroke];
    if (!content) return;
    const changed = path.length || this.#touched.length;
    if (!path.length) [this.#touched, this.#last] = [[], undefined];
    else if (this.#code === ERASER || this.#radius) this.#sweep(content, path[path.length - 1]);
    if (changed) this.#draw(content);
    this.#drawBrush();
  }

  /** Paints or erases at even gaps, however fast the pointer moves. @param {Content} content @param {Point} to */
  #sweep(content, to) {
    const [stroke, from] = [this.#stroke, this.#last];
    const steps = from ? Math.floor(stroke.pixels(from, to) / GAP_PIXELS) : 1;
    const dots = this.#dots(content);
    for (const step of range(steps)) {
      const [x, y] = to.map((end, axis) => (from ? from[axis] + ((end - from[axis]) * (step + 1)) / steps : end));
      this.#last = [x, y];
      if (this.#code === ERASER) {
        const reach = Math.max(this.#radius, REACH_PIXELS);
        this.#touched.push(...dots.map(({ at }) => at).filter((at) => stroke.pixels(at, [x, y]) <= reach));
      } else if (dots.length + step < content.most) {
        this.#touched.push(this.#scattered([x, y], content.plane));
      }
    }
  }

  /** A random point under the brush. @param {Point} centre @param {Extent} frame @returns {Point} */
  #scattered(centre, { low, high }) {
    const { width, height } = this.#stroke.map;
    const [reach, angle] = [this.#radius * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
    const [x, y] = [Math.cos(angle) / width, Math.sin(angle) / height].map((share, axis) =>
      clamp(centre[axis] + reach * share * (high[axis] - low[axis]), low[axis], high[axis]),
    );
    return [x, y];
  }

  /** @param {Point[]} path */
  #ended(path) {
    const content = this.#content;
    if (!content) return;
    if (this.#code !== ERASER && !this.#radius) {
      const [to, dots] = [path[path.length - 1], this.#dots(content)];
      const { index, pixels } = this.#stroke.map.nearest(Float64Array.from(dots.flatMap(({ at }) => at)), to);
      if (pixels <= REACH_PIXELS) this.#touched = [dots[index].at];
      else if (dots.length < content.most) this.#touched = [to];
    }
    const edit = this.#edit();
    [this.#touched, this.#last] = [[], undefined];
    if (edit.points.length) this.edits.send(edit.do, edit);
    this.#draw(content);
    this.#drawBrush();
  }

  /** @param {Content} content */
  #draw(content) {
    const dots = this.#dots(content);
    const points = Float64Array.from(dots.flatMap(({ at }) => at));
    const [codes, parts] = [Uint8Array.from(dots, ({ code }) => code), Uint8Array.from(dots, ({ part }) => part)];
    this.#stroke.map.draw([partedRows(points, codes, parts, content.classes)]);
    const full = dots.length >= content.most ? content.full : "";
    setText(this.#about, content.message || full || `${dots.length} of at most ${content.most} points`);
    this.#about.classList.toggle("trouble", Boolean(content.message || full));
  }

  #drawBrush() {
    const { map, pointer } = this.#stroke;
    const radius = Math.max(this.#radius, REACH_PIXELS);
    const colour = this.#content?.classes[this.#code]?.colour;
    map.drawMoving([
      {
        draw(canvas) {
          if (!pointer) return;
          canvas.mark("circle", ...map.pixelOf(pointer), radius);
          canvas.stroke(colour ?? canvas.colours.ink, 1.5, 0.9, colour ? [] : [3, 4]);
        },
      },
    ]);
  }
}
