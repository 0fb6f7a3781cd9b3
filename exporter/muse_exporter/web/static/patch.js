// Makes an element match a fresh copy while touching as little as possible, so that
// focus, scroll position, selected text and open details all survive an update.

export function patch(element, fresh) {
  const focused = document.activeElement;
  patchElement(element, fresh);
  if (focused !== document.activeElement) {
    const again = focused.isConnected ? focused : document.getElementById(focused.id);
    again?.focus({ preventScroll: true });
  }
}

function patchElement(element, fresh) {
  // A fragment's content comes from a request of its own.
  if (element.hasAttribute("data-fragment") || element.isEqualNode(fresh)) return;
  patchAttributes(element, fresh);
  patchChildren(element, fresh);
}

function patchAttributes(element, fresh) {
  for (const name of element.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

function patchChildren(parent, fresh) {
  const partners = pairUp(parent, fresh);
  let next = parent.firstChild;
  const dropNext = () => {
    const dropped = next;
    next = next.nextSibling;
    dropped.remove();
  };
  for (const wanted of [...fresh.childNodes]) {
    const partner = partners.get(wanted);
    if (wanted instanceof Text && next instanceof Text) {
      patchText(next, wanted.data);
      next = next.nextSibling;
    } else if (partner) {
      while (next instanceof Text) dropNext();
      if (partner === next) next = next.nextSibling;
      else parent.insertBefore(partner, next);
      patchElement(partner, wanted);
    } else {
      parent.insertBefore(wanted, next);
    }
  }
  while (next) dropNext();
}

// Maps each fresh child to the present one that it updates, and removes the present ones left over.
function pairUp(parent, fresh) {
  const unpaired = new Map();
  for (const child of parent.children) {
    if (!unpaired.has(keyOf(child))) unpaired.set(keyOf(child), []);
    unpaired.get(keyOf(child)).push(child);
  }
  const partners = new Map([...fresh.children].map((child) => [child, unpaired.get(keyOf(child))?.shift()]));
  for (const leftOver of [...unpaired.values()].flat()) leftOver.remove();
  return partners;
}

function keyOf(element) {
  return `${element.tagName} ${element.id ? `#${element.id}` : element.classList[0]}`;
}

// Replaces only the part that differs: setting the whole text would end a selection inside it.
function patchText(node, text) {
  const old = node.data;
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  node.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}
