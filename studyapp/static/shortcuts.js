// The shortcuts work only while the question has focus, as WCAG 2.1.4 asks of single keys.
const form = document.querySelector("form.question");
const fields = [...document.querySelectorAll("form.question :is(input:not([type=hidden]), textarea)")];
const isOneGroup = fields.every((field) => field.type === "radio" && field.name === fields[0].name);
const words = fields.filter((field) => field.closest(".marking"));

// A field hides the form's method of the same name, and researchers name the fields.
const call = (method, ...values) => HTMLFormElement.prototype[method].call(form, ...values);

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

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (target.matches("textarea, input[type=text]")) return;
  const option = isOneGroup && /^[1-9]$/.test(key) && fields[key - 1];
  const word = words.includes(target) && neighbour(target, key);
  if (option) {
    option.checked = true;
    option.focus();
  } else if (word) {
    event.preventDefault();
    word.focus();
  } else if (key === "Enter" && !target.matches("button, a, summary")) {
    event.preventDefault();
    // Held down, Enter would run through every screen that asks nothing.
    if (!event.repeat) call("requestSubmit");
  }
}

if (form) {
  call("setAttribute", "class", `${call("getAttribute", "class")} keys`);
  call("focus", { preventScroll: true });
  call("addEventListener", "keydown", onKey);
}
