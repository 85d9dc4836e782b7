// The pages are only pictures here: no server stands behind their forms and links.
document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => {
  if (event.target.closest(".screen a")) event.preventDefault();
});

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...document.querySelectorAll(".listed")];
const texts = rows.map((row) => folded(row.querySelector("summary").textContent));

document.querySelector("#search")?.addEventListener("input", (event) => {
  const words = folded(event.target.value).split(/\s+/).filter(Boolean);
  rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
  const found = rows.filter((row) => !row.hidden).length;
  document.querySelector("#found").textContent = words.length ? `${found} of ${rows.length} texts` : "";
});
