// The filters are plain forms that work without this script. It only makes them more convenient.
for (const form of document.querySelectorAll("form.filters")) {
  // Arrow keys change a menu's value at every step, so only a choice by pointer submits the form.
  let isUsingPointer = false;
  form.addEventListener("pointerdown", () => (isUsingPointer = true));
  form.addEventListener("keydown", () => (isUsingPointer = false));
  form.addEventListener("change", (event) => {
    if (isUsingPointer && event.target.matches("select")) form.requestSubmit();
  });
  // Empty fields are left out of the address.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) {
      if (!value) formData.delete(name);
    }
  });
}

// A slider shows its value as it moves. The end of a drag submits it, and keyboard users press Apply.
for (const slider of document.querySelectorAll("input[type=range]")) {
  const valueLabel = document.querySelector(`output[for="${slider.id}"]`);
  slider.addEventListener("input", () => (valueLabel.value = `${slider.value}%`));
  slider.addEventListener("pointerup", () => slider.form.requestSubmit());
}

// A tick box that chooses what a chart shows takes effect at once.
for (const form of document.querySelectorAll("form[data-submit-on-tick]")) {
  form.addEventListener("change", ({ target }) => target.type === "checkbox" && form.requestSubmit());
}

// After Back, the controls must show what the table shows, and not what was chosen on leaving the page.
for (const form of document.querySelectorAll("form.filters, form:has(input[type=range])")) {
  // The first line covers a page that the browser loads again, and the second one that it kept in memory.
  form.autocomplete = "off";
  addEventListener("pageshow", ({ persisted }) => persisted && form.reset());
}
