// Sends a conversation's messages and fetches its replies without leaving the page.
{
  const { waitingUrl } = document.currentScript.dataset;
  const form = document.querySelector("form.question");
  const chats = [...document.querySelectorAll(".chat")];
  const stepOf = (page) => page.querySelector("[name=step]")?.value.replace(/\.again$/, "");
  const waiting = () => document.querySelectorAll(".chat[data-waiting]").length;

  const update = (chat, newer) => {
    const log = chat.querySelector(".log");
    const hadFocus = chat.contains(document.activeElement);
    // Only additions are read aloud, so what is there stays.
    const added = [...newer.querySelector(".log").children].slice(log.children.length);
    log.append(...added);
    for (const part of chat.querySelectorAll("[data-part]")) {
      const fresh = newer.querySelector(`[data-part=${part.dataset.part}]`);
      if (part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
    }
    chat.querySelector(".compose").hidden = newer.querySelector(".compose").hidden;
    chat.toggleAttribute("data-waiting", "waiting" in newer.dataset);
    // The list of errors at the top of the page must not outlast this one's.
    document.querySelector(`.summary li:has([href="#${chat.id}"])`)?.remove();
    document.querySelector(".summary:not(:has(li))")?.remove();
    if (!hadFocus) return;
    if (!document.activeElement.checkVisibility?.() || !chat.contains(document.activeElement)) {
      (log.lastElementChild ?? chat.querySelector("textarea")).focus({ preventScroll: true });
    }
    added.at(-1)?.scrollIntoView({ block: "nearest" });
  };

  const show = async (response) => {
    // A form that is refused comes back with 400, and says why.
    if (response.status >= 500) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (stepOf(page) !== stepOf(document)) return location.replace(response.url);
    for (const chat of chats) update(chat, page.getElementById(chat.id));
  };

  // One request at a time, or an older page could arrive after a newer one.
  let queue = Promise.resolve();
  const inTurn = (chat, request) => {
    const report = (isOffline) => (chat.querySelector(".offline").hidden = !isOffline);
    queue = queue.then(request).then(() => report(false), () => report(true));
    return queue;
  };

  document.addEventListener("submit", (event) => {
    const chat = event.submitter?.closest(".chat");
    if (!chat) return;
    event.preventDefault();
    const { name, value } = event.submitter;
    const body = new URLSearchParams([...new FormData(form), [name, value]]);
    const box = chat.querySelector("textarea");
    const typed = box.value;
    inTurn(chat, async () => {
      const response = await fetch(location.pathname, { method: "POST", body });
      if (response.ok && name.endsWith(".send") && box.value === typed) {
        box.value = "";
        box.dispatchEvent(new Event("input", { bubbles: true }));
      }
      await show(response);
    });
  });

  const poll = async () => {
    const chat = document.querySelector(".chat[data-waiting]");
    if (chat) {
      await inTurn(chat, async () => {
        const response = await fetch(waitingUrl);
        if (response.ok && (await response.json()).waiting === waiting()) return;
        await show(await fetch(location.pathname));
      });
    }
    setTimeout(poll, 1000);
  };
  for (const chat of chats) chat.classList.add("live");
  poll();
}
