// Keeps what is entered in the page's form, in this tab alone, until the next form replaces it.
// It covers every named field, hidden ones too. A script that sets a field fires `input` on it,
// and listens for `input` to hear that the field was restored.
{
  const fields = [...document.querySelectorAll(":is(form.question, form.feedback) [name]:not(button)")];
  // The rest of the address is a signature, which changes each time the entry link is opened.
  const attempt = location.pathname.split(".")[0];
  const page = `${attempt} ${document.querySelector("[name=step]")?.value}`;

  const parts = fields.flatMap((field) => {
    if (field.options) return [...field.options].map((option) => [field, option, "selected"]);
    return [[field, field, ["radio", "checkbox"].includes(field.type) ? "checked" : "value"]];
  });

  const keep = () => {
    const values = parts.map(([, element, property]) => element[property]);
    sessionStorage.setItem("draft", JSON.stringify({ page, values }));
  };

  const restore = (values) => {
    parts.forEach(([field, element, property], index) => {
      if (element[property] === values[index]) return;
      element[property] = values[index];
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  };

  try {
    const draft = JSON.parse(sessionStorage.getItem("draft"));
    if (draft?.page === page && draft.values.length === parts.length) restore(draft.values);
    keep();
    document.addEventListener("input", keep);
  } catch (error) {
    // A browser that blocks cookies refuses storage too, and the page works without it.
    if (error.name !== "SecurityError") throw error;
  }
}
