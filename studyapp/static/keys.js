// The shortcuts work only while the question has focus, as WCAG 2.1.4 asks of single keys.
const form = document.querySelector("form.question");
const options = form.querySelectorAll("input[type=radio]");

form.classList.add("keys");
form.focus({ preventScroll: true });
form.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const option = /^[1-9]$/.test(event.key) && options[event.key - 1];
  if (option) {
    option.checked = true;
    option.focus();
  } else if (event.key === "Enter" && event.target.tagName !== "BUTTON") {
    event.preventDefault();
    form.requestSubmit();
  }
});
