// Brings a part of the page in line with a newer rendering. Elements are kept wherever they can be,
// so that focus, selection, scrolling and open panels survive an update.

export function update(shown, fresh) {
  const focused = [];
  for (let node = document.activeElement; node && shown.contains(node); node = node.parentElement) focused.push(node);
  patch(shown, fresh);
  // A row that moved has lost the focus, and a button that went leaves it to what was around it.
  const heir = focused.find((node) => node.isConnected);
  if (!heir || heir === document.activeElement) return;
  if (heir !== focused[0]) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}

function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-keep")) return;
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && name !== "tabindex" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  patchChildren(shown, fresh);
}

function patchChildren(shown, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  const named = new Map();
  const others = [];
  for (const child of [...shown.childNodes]) {
    if (!child.id) others.push(child);
    else if (wanted.has(child.id)) named.set(child.id, child);
    else child.remove();
  }
  const children = [...fresh.childNodes].map((child) => {
    const twin = child.id ? named.get(child.id) : take(others, child.nodeName);
    if (twin) patch(twin, child);
    return twin ?? child;
  });
  for (const child of others) child.remove();
  children.forEach((child, place) => {
    const there = shown.childNodes[place] ?? null;
    if (there !== child) shown.insertBefore(child, there);
  });
}

function take(nodes, name) {
  const place = nodes.findIndex((node) => node.nodeName === name);
  return place < 0 ? null : nodes.splice(place, 1)[0];
}
