// The view lives in the address, after the #, so that reloading, Back and a bookmark keep it.

// In a notebook the page is a frame without an address of its own.
const hasAddress = location.protocol !== "about:";
let lastTypedIn;

const readAddress = () => new URLSearchParams(location.hash.slice(1));

/** Make a step that Back undoes. All the keys typed into one field make one step. */
function writeAddress(values, typedIn) {
  const hash = `#${new URLSearchParams(values)}`;
  if (!hasAddress || hash === (location.hash || "#")) return;
  history[typedIn && typedIn === lastTypedIn ? "replaceState" : "pushState"](null, "", hash);
  lastTypedIn = typedIn;
}

function onAddress(restore) {
  addEventListener("popstate", () => {
    lastTypedIn = undefined;
    restore();
  });
}
