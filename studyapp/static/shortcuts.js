// The shortcuts work only while the question has focus, as WCAG 2.1.4 asks of single keys.
// A field hides the form's property of the same name, and researchers name the fields. So nothing
// here reads a property of the form, or of an event's target, which may be the form.
const inForm = (selector) => [...document.querySelectorAll(`form.question ${selector}`)];
const form = document.querySelector("form.question");
const fields = inForm("[name]:not([type=hidden], button)");
const words = inForm(".marking input");
const isOneChoice = fields.every((field) => field.type === "radio" && field.name === fields[0].name);

function neighbour(word, key) {
  const forward = getComputedStyle(word).direction === "rtl" ? -1 : 1;
  const step = { ArrowRight: forward, ArrowLeft: -forward }[key];
  if (step) return words[words.indexOf(word) + step];
  const down = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!down) return undefined;
  const from = word.getBoundingClientRect();
  const distance = (other) => {
    const to = other.getBoundingClientRect();
    const lines = Math.round(((to.top - from.top) * down) / from.height);
    return lines > 0 ? lines * 1e4 + Math.abs(to.left - from.left) : Infinity;
  };
  return words.reduce((best, other) => (distance(other) < distance(best) ? other : best), word);
}

function wordAfter(key, target) {
  if (words.includes(target)) return neighbour(target, key);
  const startsWithWords = target === form && words.includes(fields[0]);
  return startsWithWords && key.startsWith("Arrow") ? words[0] : undefined;
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (!event.composedPath().includes(form)) return;
  const option = fields.find((field) => field.getAttribute("aria-keyshortcuts") === key);
  const word = wordAfter(key, target);
  if (option) {
    option.click();
    option.focus();
  } else if (word) {
    event.preventDefault();
    word.focus();
  } else if (key === "Enter" && (target === form || target instanceof HTMLInputElement)) {
    event.preventDefault();
    // One Enter too many must not skip an optional choice, or a screen that asks nothing.
    const wouldSkip = !fields.some((field) => field.checked || field.required);
    const [next] = inForm(".actions button:not([name=reveal])");
    if (isOneChoice && !wouldSkip && !event.repeat) next.click();
  }
}

document.body.classList.add("keys");
document.addEventListener("keydown", onKey);
// Browsers ignore `autofocus` in a platform's frame.
const [firstError] = inForm("[autofocus]");
HTMLElement.prototype.focus.call(firstError ?? form, { preventScroll: !firstError });
