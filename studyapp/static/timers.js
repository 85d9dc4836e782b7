// Counts a screen's wait and time limit down. The server's clock decides; this only shows it.
{
  const form = document.querySelector("form.question");
  const next = document.querySelector("form.question .actions button");
  const announcer = document.querySelector("#announcer");
  const [wait, limit] = ["#wait", "#time-limit"].map((id) => document.querySelector(id));
  const [arrival] = performance.getEntriesByType("navigation");
  // A page from the browser's cache holds the times of when it was first fetched.
  if (arrival?.type === "back_forward") location.reload();
  // Unlike `performance.now()`, the date goes on while a laptop sleeps.
  const sentAt = Date.now() - (arrival ? performance.now() - arrival.responseStart : 0);
  const secondsLeft = (timer) => timer.dataset.seconds - (Date.now() - sentAt) / 1000;

  const show = (timer, seconds) => {
    const whole = Math.max(Math.ceil(seconds), 0);
    const time = `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
    const text = timer.dataset.counting.replace("{time}", time);
    if (timer.textContent !== text) timer.textContent = text;
  };
  // A `timer` is silent, so a screen reader hears only the end of a wait, and one warning.
  const announce = (text) => {
    if (announcer.textContent !== text) announcer.textContent = text;
  };

  const isBlank = () =>
    [...document.querySelectorAll("form.question [name]:not([type=hidden], button)")].every(
      (field) => (["radio", "checkbox"].includes(field.type) ? !field.checked : !field.value),
    );
  // A tab in the background lets one in front go first. If it is blank it waits to be looked at,
  // or it would use up screen after screen while the person is away.
  const shouldSend = (seconds) => (document.hidden ? seconds <= -2 && !isBlank() : seconds <= 0);

  let isWaiting = Boolean(wait);
  let isWarned = false;
  const tick = () => {
    if (isWaiting) {
      isWaiting = secondsLeft(wait) > 0;
      next.setAttribute("aria-disabled", isWaiting);
      if (isWaiting) show(wait, secondsLeft(wait));
      else announce((wait.textContent = wait.dataset.over));
      if (!isWaiting) document.querySelector("#too-early")?.remove();
    }
    if (!limit) return;
    const seconds = secondsLeft(limit);
    show(limit, seconds);
    if (seconds <= 10 && !isWarned) {
      isWarned = true;
      limit.classList.add("ending");
      announce(limit.dataset.ending);
    }
    if (shouldSend(seconds)) {
      clearInterval(ticking);
      // A question may be named `submit`, and this skips the check that all are answered.
      HTMLFormElement.prototype.submit.call(form);
    }
  };

  document.addEventListener("submit", (event) => {
    if (isWaiting && event.submitter?.name !== "reveal") event.preventDefault();
  });
  const ticking = setInterval(tick, 200);
  tick();
}
