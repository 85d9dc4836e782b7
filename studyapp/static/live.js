setInterval(async () => {
  if (document.hidden || !document.getElementById("refresh").checked) return;
  const reply = await fetch(location.href);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.getElementById("live");
  if (fresh) document.getElementById("live").replaceWith(fresh);
}, 15000);
