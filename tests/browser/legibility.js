// Runs before a page's own scripts. `illegible()` then lists the texts that overprint others or are cut beyond reading,
// and `wordsInView()` lists the words in the window.

(() => {
  const LEAST_LETTERS = 10; // of a text that is cut
  const INK = 0.3; // half the height of a line's letters, as a share of the font's size
  const written = new WeakMap();
  const textsOn = (canvas) => written.get(canvas) ?? [];
  const corners = (left, top, right, bottom, matrix = new DOMMatrix()) =>
    [left, right, right, left].map((x, at) => new DOMPoint(x, at < 2 ? top : bottom).matrixTransform(matrix));

  function after(name, note) {
    const original = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function (...given) {
      original.apply(this, given);
      written.set(this.canvas, note(this, ...given));
    };
  }
  after("clearRect", () => []);
  after("drawImage", (pen, source) => [...textsOn(pen.canvas), ...textsOn(source)]);
  after("fillText", (pen, text, x, y) => {
    const size = pen.measureText(text);
    const [left, right] = [x - size.actualBoundingBoxLeft, x + size.actualBoundingBoxRight];
    const [top, bottom] = [y - size.actualBoundingBoxAscent, y + size.actualBoundingBoxDescent];
    return [...textsOn(pen.canvas), { text, points: corners(left, top, right, bottom, pen.getTransform()) }];
  });

  function* elements(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }

  /** An element's own texts, line by line, each with its corners in the window. */
  function* linesOf(element) {
    const box = element.getBoundingClientRect();
    const half = INK * Number.parseFloat(getComputedStyle(element).fontSize);
    const line = (x, y, width, height, matrix) =>
      corners(x, y + height / 2 - half, x + width, y + height / 2 + half, matrix);
    if (element instanceof HTMLCanvasElement) {
      const matrix = new DOMMatrix([box.width / element.width, 0, 0, box.height / element.height, box.x, box.y]);
      for (const { text, points } of textsOn(element))
        yield { text, points: points.map((point) => point.matrixTransform(matrix)) };
    } else if (element.matches("input:is([type=text], [type=number], :not([type]))")) {
      const [width, room] = [element.scrollWidth, element.clientWidth];
      const letters = Math.floor((element.value.length * room) / width);
      const text = width > room + 1 ? `${element.value.slice(0, letters)}…` : element.value;
      if (text) yield { text, points: line(box.x, box.y, box.width, box.height) };
    }
    for (const node of element.childNodes) {
      const text = node.nodeType === Node.TEXT_NODE && node.data.trim();
      if (text && element instanceof SVGGraphicsElement) {
        const last = element.getNumberOfChars() - 1;
        if (last < 0 || element.childElementCount) continue;
        const [from, to] = [element.getExtentOfChar(0), element.getExtentOfChar(last)];
        yield { text, points: line(from.x, from.y, to.x + to.width - from.x, from.height, element.getScreenCTM()) };
      } else if (text) {
        const range = new Range();
        range.selectNode(node);
        for (const { x, y, width, height } of range.getClientRects()) yield { text, points: line(x, y, width, height) };
      }
    }
  }

  /** What is left of a line within the boxes that clip it. It is `lost` if no scrolling brings the rest. */
  function clipped(element, points) {
    let [left, lost] = [points, false];
    const scrolls = { x: false, y: false };
    for (let at = element; at && at !== document.body; at = at.parentElement ?? at.getRootNode().host) {
      const [style, box] = [getComputedStyle(at), at.getBoundingClientRect()];
      if (style.display === "contents" || (style.display === "inline" && at instanceof HTMLElement)) continue;
      if (style.overflow !== "visible" && Math.min(box.width, box.height) <= 1) return { left: [] }; // for screen readers
      for (const [axis, overflow, low, high] of [
        ["x", style.overflowX, box.left, box.right],
        ["y", style.overflowY, box.top, box.bottom],
      ]) {
        if (overflow === "visible") continue;
        // The page itself is read to its end, and should not scroll sideways.
        const isPage = at.matches(".stMain");
        scrolls[axis] ||= isPage ? axis === "y" : /auto|scroll/.test(overflow);
        if (isPage && axis === "y") return { left, lost };
        lost ||= !scrolls[axis] && left.some((point) => point[axis] < low - 2 || point[axis] > high + 2);
        left = left.map(({ x, y }) => ({ x, y, [axis]: Math.max(low, Math.min({ x, y }[axis], high)) }));
      }
      if (style.position === "fixed") break;
    }
    return { left, lost };
  }

  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  const area = ([a, b, c]) => (a ? distance(a, b) * distance(b, c) : 0);

  /** Two rectangles overlap unless the direction of some edge separates them. */
  function overlap(first, second) {
    const edges = [first, second].flatMap(([a, b, c]) => [a, c].map((end) => [end, b]));
    return edges.every(([a, b]) => {
      const along = ({ x, y }) => (x * (b.x - a.x) + y * (b.y - a.y)) / distance(a, b);
      const [one, other] = [first.map(along), second.map(along)];
      return Math.min(Math.max(...one) - Math.min(...other), Math.max(...other) - Math.min(...one)) > 1;
    });
  }

  const isInWindow = (points) =>
    points.some(({ x, y }) => x >= 0 && x <= innerWidth && y >= 0 && y <= innerHeight);

  /** Numbers count as words, and so does writing on a canvas. A text counts whole if any line of it is in view. */
  window.wordsInView = () => {
    const words = [];
    for (const element of elements(document.body)) {
      if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
      if (element.closest("#js-plotly-tester, [data-testid=stIconMaterial], header [aria-hidden=true]")) continue;
      const lines = [...linesOf(element)].filter(({ points }) => {
        const { left } = clipped(element, points);
        return area(left) > 1 && isInWindow(left);
      });
      const texts = lines.map(({ text }) => text);
      const distinct = element instanceof HTMLCanvasElement ? texts : [...new Set(texts)];
      if (element instanceof HTMLSelectElement) distinct.push(element.selectedOptions[0]?.text ?? "");
      words.push(...distinct.flatMap((text) => text.split(/\s+/)));
    }
    return words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  };

  window.illegible = () => {
    const [shown, faults] = [[], new Set()];
    for (const element of elements(document.body)) {
      if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
      if (element.closest("#js-plotly-tester, [inert], header [aria-hidden=true]")) continue;
      if (element.closest(".stDataFrame")) continue; // it paints over its old cells, and scrolls them itself
      for (const { text, points } of linesOf(element)) {
        const { left, lost } = clipped(element, points);
        const share = area(left) / area(points);
        const isShortened = text.endsWith("…") && text.length > 1 && text.length <= LEAST_LETTERS;
        const isCut = lost && (share * text.length < LEAST_LETTERS || element.matches("canvas, svg *"));
        if (isCut || isShortened) faults.add(`cut: ${text}`);
        if (!(area(left) > 1)) continue;
        for (const other of shown) if (overlap(left, other.left)) faults.add(`${text} over ${other.text}`);
        shown.push({ text, left });
      }
    }
    return [...faults];
  };
})();
