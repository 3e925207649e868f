// Streamlit stores the chosen theme under the path at which the app was loaded, so other pages would not have it.

/** @param {string} path */
function keyOf(path) {
  return `stActiveTheme-${path}-v2`;
}

/** @param {string} key */
function stored(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null; // the browser denies storage, so Streamlit keeps no theme either
  }
}

/** Gives a theme that the visitor chooses here to all pages. @param {string[]} paths */
export function shareTheme(paths) {
  const [loaded] = performance.getEntriesByType("navigation");
  const ownKey = keyOf(new URL(loaded.name).pathname);
  let shared = stored(ownKey);
  const share = () => {
    const chosen = stored(ownKey);
    if (!chosen || chosen === shared) return;
    shared = chosen;
    for (const path of paths) localStorage.setItem(keyOf(path), chosen);
  };
  addEventListener("pagehide", share);
  document.addEventListener("visibilitychange", share);
}
