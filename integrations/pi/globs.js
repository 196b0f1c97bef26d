// Whether a memory's globs cover a file, by the same rule as the server.

const BRACES = /\{([^{}]*)\}/;
const MAX_ALTERNATIVES = 64;

export function applies(globs, path) {
  return globs.flatMap(spelledOut).some((glob) => {
    const segments = glob.split("/").filter(Boolean);
    // With no slash before its end it matches at any depth, and it may match a folder above the file.
    const above = glob.replace(/\/+$/, "").includes("/") ? [] : ["**"];
    return fits([...above, ...segments, "**"], path.split("/"), "**", isName);
  });
}

function spelledOut(glob) {
  let found = [glob];
  for (let braces = BRACES.exec(glob); braces; braces = BRACES.exec(found[0])) {
    const choices = braces[1].split(",");
    found = found.flatMap((one) => choices.map((choice) => one.replace(braces[0], () => choice)));
    found = found.slice(0, MAX_ALTERNATIVES);
  }
  return found;
}

/** Equality first: `[id]` is a folder's name in several web frameworks. */
function isName(segment, name) {
  return segment === name || fits(segment.match(/\[!?[^\]]+\]|./gsu), [...name], "*", isCharacter);
}

function isCharacter(token, character) {
  const [, negated, set] = /^\[(!?)(.+)\]$/su.exec(token) ?? [];
  if (!set) return token === "?" || token === character;
  const ranges = [...set.matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, low, high = low]) => low <= character && character <= high) !== Boolean(negated);
}

/** It tracks how many items the pattern so far may have used, so that no glob can backtrack. */
function fits(pattern, items, anything, isSame) {
  let used = [0];
  for (const token of pattern) {
    used =
      token === anything
        ? [...Array(items.length + 1).keys()].filter((count) => count >= used[0])
        : used.filter((count) => count < items.length && isSame(token, items[count])).map((count) => count + 1);
  }
  return used.includes(items.length);
}
