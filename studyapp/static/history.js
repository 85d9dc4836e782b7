// Makes Back and reload ask the server, which knows the page that a person is really on.

// A refused form is the reply to a POST, which the browser would otherwise offer to send again.
history.replaceState(null, "", location.pathname);

// Browsers can bring back a whole page from memory, even one that was sent with `no-store`.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
