// Every piece of a user's text reaches the page through `append`, so it is never read as HTML.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(onclick, ...children) {
  return element("button", { type: "button", onclick }, ...children);
}

/** Shows which one of `buttons` is chosen. */
export function press(buttons, chosen) {
  buttons.forEach((each, index) => (each.ariaPressed = index === chosen));
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Returns a text in parts, in which a blank line takes half a line. */
export function spaced(text) {
  const gap = () => element("span", { className: "gap" }, "\n\n");
  return text.split("\n\n").flatMap((part) => [gap(), part]).slice(1);
}

export function listed(names) {
  return names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}

export function percent(weight) {
  return `${(100 * weight).toFixed(1)}%`;
}

/** Hands a number from 0 to 1 to the style sheet, which makes a shade or a length of it. */
export function weighted(made, weight) {
  made.style.setProperty("--weight", percent(weight));
  return made;
}

/** Scrolls `box`, and not the page, to put `inner` in its middle, or on top if it is tall. */
export function centre(box, inner) {
  if (!inner) return;
  const outer = box.getBoundingClientRect();
  const own = inner.getBoundingClientRect();
  const above = Math.max((outer.height - own.height) / 2, 24);
  box.scrollBy(own.left - outer.left - outer.width / 2, own.top - outer.top - above);
}
