// A picture that is being drawn, as an instance that the server's view does not know of yet.

import { placeOf } from "../stage/lookup.js";

/** @import { Point, Probe, RenderState, View } from "../types.js" */

/** The key of the frame that says where an instance lies on the map. @param {View} view @param {string} place */
export function pointKey(view, place) {
  return `${view.plane.replace("plane", "point")}|${place}`;
}

/**
 * @param {Pick<RenderState, "view" | "settings" | "get">} state @param {string} edit
 * @param {Point} lastPoint Where the star waits for that frame.
 * @returns {Probe}
 */
export function drawnProbe({ view, settings, get }, edit, lastPoint) {
  const place = placeOf({ row: settings.row, edit });
  return {
    row: edit ? null : Number(settings.row),
    places: [[place, 0]],
    get point() {
      return /** @type {{point: Point} | undefined} */ (get(pointKey(view, place)))?.point ?? lastPoint;
    },
  };
}
