// Counts two kinds of event. It never reads what was copied, or learns where the person went.
{
  const fields = ["_copies", "_tab_leaves"].map((name) => document.querySelector(`[name=${name}]`));
  const [copies, leaves] = fields;
  // Left empty, they would say that nothing was counted.
  for (const field of fields) field.value ||= "0";
  const add = (field) => (field.value = Number(field.value) + 1);

  // Switching tabs fires both `blur` and `visibilitychange`, and is one leaving.
  let isAway = false;
  const leave = () => {
    if (!isAway) add(leaves);
    isAway = true;
  };
  const comeBack = () => (isAway = false);

  for (const event of ["copy", "cut"]) document.addEventListener(event, () => add(copies));
  document.addEventListener("visibilitychange", () => (document.hidden ? leave() : comeBack()));
  addEventListener("focus", comeBack);
  // In a platform's frame, a click on the platform's own page would count as leaving.
  if (self === top) addEventListener("blur", leave);
}
