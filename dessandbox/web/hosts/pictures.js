// The kinds of picture, for every host.

import { PoolGrowth } from "../growth/growth.js";
import { DataPainter } from "../hand/painter.js";
import { Workbench } from "../hand/workbench.js";
import { StillMap } from "../map/still.js";
import { Matrix } from "../stage/matrix.js";
import { Stage } from "../stage/stage.js";
import { ToyExample } from "../toy/toy.js";

/** @import { Host } from "../types.js" */
/** @typedef {Stage | StillMap | Matrix | Workbench | DataPainter | ToyExample | PoolGrowth} Picture */

/** @type {Record<string, new (host: Host) => Picture>} */
const WITH_CONTENT = {
  map: StillMap,
  matrix: Matrix,
  workbench: Workbench,
  painter: DataPainter,
  toy: ToyExample,
  growth: PoolGrowth,
};

/** @param {any} view @param {Host} host @returns {Picture} */
export function pictureFor(view, host) {
  return view.layout in WITH_CONTENT ? new WITH_CONTENT[view.layout](host) : new Stage(host, view);
}
