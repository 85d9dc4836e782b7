// Joins each slider to its number field, and adds up shared points. The server checks both anyway.
{
  // Persian and Arabic digits start at code points that end in a hexadecimal 0.
  const numberIn = (field) => {
    const text = field.value
      .replace(/[٠-٩۰-۹０-９]/g, (digit) => digit.charCodeAt(0) % 16)
      .replace(/[,٫，．]/, ".")
      .replace(/[−－]/, "-")
      .trim();
    return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  };

  for (const slider of document.querySelectorAll(".slider")) {
    const [range, field] = slider.querySelectorAll("input");
    const [min, max] = [Number(range.min), Number(range.max)];
    const { mark, unset } = slider.dataset;

    const follow = () => {
      const number = numberIn(field);
      range.value = Number.isNaN(number) ? (min + max) / 2 : number;
      const isSet = range.valueAsNumber === number;
      slider.classList.toggle("unset", !isSet);
      range.setAttribute("aria-valuetext", isSet ? field.value : unset);
    };

    const choose = () => {
      // Where the language's decimal mark is unknown, the server would doubt "1.125".
      const padding = !mark && /\.\d{3}$/.test(range.value) ? "0" : "";
      field.value = range.value.replace(".", mark || ".") + padding;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    };

    field.addEventListener("input", follow);
    range.addEventListener("input", choose);
    // A range fires no `input` where its unseen thumb already is, nor for a tap on an iPhone.
    range.addEventListener("pointerup", (event) => {
      if (event.button || !slider.classList.contains("unset")) return;
      const { left, width } = range.getBoundingClientRect();
      const share = (event.clientX - left) / width;
      const isReversed = getComputedStyle(range).direction === "rtl";
      range.value = min + (isReversed ? 1 - share : share) * (max - min);
      choose();
    });
    slider.classList.add("live");
    follow();
  }

  for (const shares of document.querySelectorAll(".shares")) {
    const fields = [...shares.querySelectorAll("input")];
    const status = shares.querySelector(".total");
    const [remark, sum] = status.children;
    const filled = (pattern, points) => pattern.replace("{points}", points);

    const addUp = () => {
      const points = fields.map((field) => (field.value.trim() ? numberIn(field) : 0));
      const areRead = points.map((each) => Number.isInteger(each) && each >= 0);
      const total = points.reduce((all, each, place) => all + (areRead[place] ? each : 0), 0);
      fields.forEach((field, place) => {
        field.nextElementSibling.value = areRead[place] ? points[place] : 0;
      });
      let state = "complete";
      if (areRead.includes(false)) state = "unread";
      else if (total !== 100) state = total < 100 ? "under" : "over";
      status.className = `total ${state}`;
      remark.textContent = filled(status.dataset[state] ?? "", Math.abs(100 - total));
      sum.textContent = filled(sum.dataset.total, total);
    };

    shares.addEventListener("input", addUp);
    addUp();
    status.hidden = false;
  }
}
