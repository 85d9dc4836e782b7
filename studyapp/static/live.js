// Keeps the dashboard's counts fresh, and says so when it cannot.
const EVERY_MS = 15000;
const byId = (id) => document.getElementById(id);

function showTrouble(id) {
  for (const notice of document.querySelectorAll(".trouble")) notice.hidden = notice.id !== id;
}

async function update() {
  if (document.hidden || !byId("refresh").checked) return;
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(EVERY_MS) });
    if (reply.redirected) return showTrouble("logged-out");
    if (!reply.ok) return showTrouble("no-answer");
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    // The study has ended, so more than the counts has changed.
    if (!page.getElementById("refresh")) return location.reload();
    byId("live").replaceWith(page.getElementById("live"));
    showTrouble(null);
  } catch {
    showTrouble("no-answer");
  }
}

setInterval(update, EVERY_MS);
document.addEventListener("visibilitychange", update);
byId("refresh").addEventListener("change", () => {
  showTrouble(null);
  update();
});
