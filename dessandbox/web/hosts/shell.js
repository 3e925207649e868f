// What every page needs beyond Streamlit: history entries, the keyboard's focus, terms and formulas.

import { markTerms } from "../drawing/terms.js";
import { failureMessage } from "./failures.js";
import { fitLayout, showButtonAfterChoice } from "./layout.js";
import { pressInGuide, startTurning } from "./turning.js";

const WORDED = ".lead, .note, .label, .heading p, .figures, .verdict > p, .step-words, th";
const FAILED_IMPORT = /dynamically imported module|Importing a module script/; // as the browsers word it
const MENU_LINKS = "[data-testid=stTopNavLink], [data-testid=stTopNavDropdownLink], [data-testid=stSidebarNavLink]";
const TYPING_PAUSE = 1000;
const MAX_SESSIONS = 20;

/** The server's sessions for this tab, the latest first. The history's entries hold them. @type {string[]} */
let sessions = [];

/** Notes a new session, and gives those from before a reload or a lost connection. @param {string} session */
export function earlierSessions(session) {
  const earlier = sessions.filter((other) => other !== session).slice(0, MAX_SESSIONS);
  sessions = [session, ...earlier];
  noteSessions();
  return earlier;
}

function noteSessions() {
  history.replaceState({ sessions }, "");
}

/**
 * Streamlit pushes an entry for the page and one for each change of the query. Only an action's first counts.
 * It has no setting for this, and it sends the server only the addresses that it has written itself. The Navigation
 * API could cancel its entries, but the oldest browsers that we support lack it. So `pushState` is wrapped.
 */
function oneEntryAnAction() {
  const push = history.pushState.bind(history);
  let acted = false;
  for (const type of ["pointerup", "click", "keydown", "input", "change", "drop"]) {
    addEventListener(type, () => (acted = true), true);
  }
  addEventListener("popstate", () => (acted = false), true);
  history.pushState = (_, title, address) => {
    if (acted) push({ sessions }, title, address);
    else history.replaceState({ sessions }, title, address);
    acted = false;
  };
}

/** A popover's content lies at the end of the document, far from its button. */
function focusPopover() {
  const popover = document.querySelector("[data-testid=stPopoverBody]:not([tabindex='-1'][data-entered])");
  if (!(popover instanceof HTMLElement)) return;
  popover.tabIndex = -1;
  popover.dataset.entered = "";
  popover.focus({ preventScroll: true });
}

let workingInGuide = false;

/** The guide's buttons are replaced when they are pressed, which would drop the focus to the top of the page. */
function refocusGuide() {
  if (!workingInGuide || document.activeElement !== document.body) return;
  const onward = ":is(.st-key-step-next, .st-key-step-finish) button";
  const next = document.querySelector(`.st-key-guide :is([type=radio], [kind=primary], ${onward})`);
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** Streamlit removes MathML from `st.html`, so `lessons/markup.py` sends each formula in an attribute. */
function showFormulas() {
  for (const formula of document.querySelectorAll(".stHtml [data-mathml]")) {
    formula.innerHTML = formula.getAttribute("data-mathml") ?? "";
    formula.removeAttribute("data-mathml");
  }
}

/** Streamlit leaves the content of `st.html` alone, so that can be changed. */
function explainTerms() {
  for (const text of document.querySelectorAll(`.stHtml :is(${WORDED}):not([data-explained])`)) {
    text.setAttribute("data-explained", "");
    markTerms(text);
  }
}

/** Streamlit loads Plotly on first use, and prints the browser's error if that fails. Only a reload asks for it anew. */
function explainFailedImports() {
  for (const alert of document.querySelectorAll("[data-testid=stAlertContentError]:not(.failed-import)")) {
    if (!FAILED_IMPORT.test(alert.textContent ?? "")) continue;
    alert.classList.add("failed-import");
    alert.append(failureMessage("This could not be loaded. Check your connection.", () => location.reload()));
  }
}

/** On a phone the page menu lies in a sidebar, which would stay over the chosen page. @param {Event} event */
function closeMenu({ target }) {
  if (!(target instanceof Element && target.closest("[data-testid=stSidebarNavLink]"))) return;
  const button = document.querySelector("[data-testid=stSidebarCollapseButton] button");
  if (button instanceof HTMLElement) setTimeout(() => button.click());
}

/** Streamlit does nothing for the page that is open, though a lesson may have taken most of it away. @param {Event} event */
function leaveLessonForPage({ target }) {
  const link = target instanceof Element && target.closest(MENU_LINKS);
  if (!(link instanceof HTMLAnchorElement && link.pathname === location.pathname)) return;
  setTimeout(() => pressInGuide("step-leave"));
}

let typing = 0;

/** Streamlit sends a text box only on Ctrl+Enter or when it is left, so a reload would lose it. @param {Event} event */
function sendAfterPause({ target }) {
  if (!(target instanceof HTMLTextAreaElement)) return;
  clearTimeout(typing);
  const keys = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
  typing = setTimeout(() => target.dispatchEvent(keys), TYPING_PAUSE);
}

export function startShell() {
  sessions = history.state?.sessions ?? [];
  addEventListener("popstate", noteSessions);
  oneEntryAnAction();

  for (const type of ["focusin", "pointerdown"]) {
    addEventListener(type, ({ target }) => {
      workingInGuide = target instanceof Element && target.closest(".st-key-guide") !== null;
    });
  }
  addEventListener("click", closeMenu);
  addEventListener("click", leaveLessonForPage, true);
  addEventListener("input", sendAfterPause);
  followChanges();
}

/** Marks terms, moves the focus and fits pictures whenever the page changes. */
export function followChanges() {
  startTurning();
  addEventListener("resize", fitLayout);
  addEventListener("click", showButtonAfterChoice, true);
  let due = false;
  const afterChange = () => {
    due = false;
    showFormulas();
    explainTerms();
    explainFailedImports();
    focusPopover();
    refocusGuide();
    fitLayout();
  };
  new MutationObserver((changes) => {
    // A chart's own drawing changes thousands of nodes, and nothing that matters here.
    if (due || changes.every(({ target }) => target instanceof Element && target.closest(".js-plotly-plot"))) return;
    due = true;
    requestAnimationFrame(afterChange);
  }).observe(document.body, { childList: true, subtree: true });
  afterChange();
}
