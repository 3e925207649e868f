// A map whose layers Python has laid out, as `maps.py` describes them.

import { box, element, setText } from "../drawing/dom.js";
import { FittedPicture } from "../drawing/fit.js";
import { pointOf } from "../stage/lookup.js";
import { surface } from "./backdrop.js";
import { classKeys, lines, partedRows, rings, rows, shaded, star, verdicts } from "./layers.js";
import { PlaneMap } from "./map.js";
import { pinning, rowAt, stepping } from "./pointing.js";

/** @import { Gesture, Layer } from "./map.js" */
/** @import { ClassStyle, Extent, Numbers } from "../types.js" */
/** @typedef {{plane: Extent, classes: ClassStyle[], layers: any[], about: string, pick: Numbers | null}} Content */

const TIP_PIXELS = 9;

/** @type {Record<string, (layer: any, classes: ClassStyle[]) => Layer>} */
const KINDS = {
  rows: ({ points, codes }, classes) => ({ ...rows(points, codes, classes), keys: classKeys(classes) }),
  parted: ({ points, codes, parts }, classes) => {
    const layer = partedRows(points, codes, parts, classes);
    return { ...layer, keys: [...classKeys(classes), ...(layer.keys ?? [])] };
  },
  rings: ({ points, name }) => rings(points, name, "wrong"),
  verdicts: ({ points, right }) => verdicts(points, right),
  shaded: ({ points, shares, name, colour }) => shaded(points, shares, name, colour),
  line: ({ points, name }) => lines([points], name, { width: 3 }),
  star: ({ points }) => star(points),
  surface: ({ shares, name, colour }) => surface(shares, name, colour),
};

export class StillMap extends FittedPicture {
  /** @type {Content | undefined} */
  #content;
  #map = new PlaneMap((gesture) => this.#follow(gesture));
  #about = element("p", { class: "caption" });
  element = box("stage still", box("whole", this.#map.element, this.#about));

  /** @param {Content} content */
  show(content) {
    this.#content = content;
    this.element.classList.toggle("inert", !content.pick);
    this.adapt();
    setText(this.#about, content.about);
    this.#map.setExtent(content.plane);
    this.#map.draw(content.layers.map((layer) => KINDS[layer.kind](layer, content.classes)));
  }

  /** @param {Gesture} gesture */
  #follow(gesture) {
    if (!this.#content) return;
    const { plane, classes, layers, pick } = this.#content;
    const map = this.#map;
    map.tip("");
    const named = layers.find(({ kind }) => kind === "rows");
    if (named && (gesture.type === "move" || gesture.type === "pick")) {
      const { index, pixels } = map.nearest(named.points, gesture.point);
      const text = pixels <= TIP_PIXELS ? `${named.noun} ${index}: ${classes[named.codes[index]].name}` : "";
      map.tip(text, pointOf(named.points, index));
    }
    if (!pick) return;
    const from = pointOf(layers.find(({ kind }) => kind === "star").points, 0);
    let changes;
    if (gesture.type === "pick") {
      changes = pinning({ row: rowAt(map, pick, gesture.point, gesture.touch), point: gesture.point });
    }
    if (gesture.type === "step") changes = stepping(map, plane, pick, from, gesture.point);
    if (gesture.type === "back") changes = { edit: "" };
    if (changes) this.edits.set(changes);
  }
}
