// Plotly draws a heat map as an image with a `data:` address, which a host's content security policy may forbid.
// So site.css hides the image, and its pixels are shown on a canvas in its place.

import { element } from "../drawing/dom.js";

const SVG = "http://www.w3.org/2000/svg";

/** Call this each time that Plotly has drawn the chart. @param {HTMLElement} chart */
export function copyHeatMaps(chart) {
  for (const image of chart.querySelectorAll("image")) copyToCanvas(image);
}

/** @param {SVGImageElement} image */
async function copyToCanvas(image) {
  const base64 = image.href.baseVal.split(",")[1];
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  const canvas = element("canvas", { width: `${bitmap.width}`, height: `${bitmap.height}` });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  const frame = document.createElementNS(SVG, "foreignObject");
  for (const name of ["x", "y", "width", "height"]) frame.setAttribute(name, image.getAttribute(name) ?? "");
  frame.append(canvas);
  image.parentElement?.querySelector("foreignObject")?.remove();
  image.after(frame);
}
