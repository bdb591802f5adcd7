// Each view's address is in the fragment: #/<view>/<name>?<options>.

export function currentRoute() {
  const [, view, name, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  return { view, name: decode(name), options: Object.fromEntries(new URLSearchParams(query)) };
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare %
  }
}

export function address(view, name = "", options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return `#/${view}${name && `/${encodeURIComponent(name)}`}${query && `?${query}`}`;
}

/** The address of the current view with other options. An empty one is removed. */
export function withOptions(changes) {
  const { view, name, options } = currentRoute();
  return address(view, name, { ...options, ...changes });
}
