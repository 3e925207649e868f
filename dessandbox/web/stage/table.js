// The instance in the data's own columns, above the validation rows that the method read.

import { shownInstance, shownRow, smallRow } from "../display/rows.js";
import { chip, count, element } from "../drawing/dom.js";
import { nearRows } from "./lookup.js";

/** @import { Answer, RenderState, TableFrame } from "../types.js" */

const MAX_NEIGHBOURS = 25;

/** @param {RenderState} state @param {Answer} answer */
export function rowsTable(state, answer) {
  const { view, settings, info, probe, pinned, get } = state;
  /** @type {TableFrame | undefined} */
  const table = get(view.table);
  if (!table) return [element("p", { class: "caption" }, "Loading the rows…")];
  const line = (/** @type {string} */ name, /** @type {(Node | string)[][]} */ cells) =>
    element("tr", {}, element("th", {}, name), ...cells.map((cell) => element("td", {}, ...cell)));
  const isEdit = probe === pinned && settings.edit === view.settings.edit;
  const own = table.columns.map(({ test }, at) => {
    if (probe.row !== null) return [test[probe.row]];
    if (!isEdit) return ["…"];
    const [before, after] = [test[Number(settings.row)], view.changes[at]];
    return after === null ? [before] : [element("mark", {}, after), " ", element("s", {}, before)];
  });
  const shown = (/** @type {import("../display/rows.js").Shown | undefined} */ row, /** @type {string} */ name) =>
    view.display ? [[smallRow(row, name)]] : [];
  const cells = [...shown(shownInstance(state), "The instance"), ...own];
  const first =
    probe.row === null
      ? line("Your point", [["?"], ...cells])
      : line(`Test row ${probe.row}`, [[chip(info.classes[info.codes.test[probe.row]])], ...cells]);
  first.className = "own";
  const near = Array.from(nearRows(answer).subarray(0, MAX_NEIGHBOURS), (row, at) =>
    line(`Neighbour ${at + 1}`, [
      [chip(info.classes[info.codes.validation[row]])],
      ...shown(shownRow(state, "validation", row), `Neighbour ${at + 1}`),
      ...table.columns.map(({ validation }) => [validation[row]]),
    ]),
  );
  const names = [
    "",
    table.target,
    ...(view.display ? [view.display.kind] : []),
    ...table.columns.map(({ name }) => name),
  ];
  const head = element("tr", {}, ...names.map((name) => element("th", {}, name)));
  const remarks = [];
  const all = answer.lists.near?.[0] ?? 0;
  if (!all) remarks.push("This method looks at no neighbours.");
  if (all > near.length) remarks.push(`The ${answer.closest} ${near.length} of the ${count(all, "row")} that count.`);
  if (table.columns.length < table.width) {
    remarks.push(`${table.columns.length} of ${count(table.width, "column")}, those that say most about the class.`);
  }
  return [element("table", {}, head, first, ...near), element("p", { class: "caption" }, remarks.join(" "))];
}
