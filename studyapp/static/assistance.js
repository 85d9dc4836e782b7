// Counts two kinds of event. It never reads what was copied, or learns where the person went.
{
  const fields = ["_copies", "_tab_leaves"].map((name) => document.querySelector(`[name=${name}]`));
  const [copies, leaves] = fields;
  // Left empty, they would say that nothing was counted.
  for (const field of fields) field.value ||= "0";
  const add = (field) => {
    field.value = Number(field.value) + 1;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };

  // Going to another page hides this one too, so a leaving is counted only on coming back to a
  // page that stayed open. Switching tabs fires two events each way, and is one leaving.
  let isAway = false;
  let wasClosed = false;
  const leave = () => (isAway = true);
  const comeBack = () => {
    if (isAway && !wasClosed) add(leaves);
    isAway = false;
  };

  for (const event of ["copy", "cut"]) document.addEventListener(event, () => add(copies));
  document.addEventListener("visibilitychange", () => (document.hidden ? leave() : comeBack()));
  addEventListener("focus", comeBack);
  addEventListener("pagehide", () => (wasClosed = true));
  // In a platform's frame, a click on the platform's own page would count as leaving.
  if (self === top) addEventListener("blur", leave);
}
