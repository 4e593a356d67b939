// Sorting and filtering load a new page. This script gives the focus back to the control that the keyboard used.
{
  const STORAGE_KEY = "focused-control";

  let isUsingPointer = false;
  addEventListener("pointerdown", () => (isUsingPointer = true));
  addEventListener("keydown", () => (isUsingPointer = false));

  // A control is known again by its label, and by its place among the controls that have the same one.
  const labelOf = (control) => {
    const isTickBox = control.matches("[type=checkbox], [type=radio]");
    if (isTickBox) return `${control.name}=${control.value}`;
    return control.id || control.name || control.textContent.trim();
  };
  const controlsLabelled = (label) =>
    [...document.querySelectorAll("main :is(a, button, select, input:not([type=hidden]))")].filter(
      (control) => labelOf(control) === label,
    );

  const remember = (control) => {
    if (isUsingPointer) return;
    const label = labelOf(control);
    const position = controlsLabelled(label).indexOf(control);
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ path: location.pathname, label, position }));
  };

  addEventListener("submit", ({ target: form }) => {
    if (form.method === "get" && document.activeElement.form === form) remember(document.activeElement);
  });

  addEventListener("click", ({ target }) => {
    const link = target.closest("main a");
    const changesQuery = link?.pathname === location.pathname && link.search !== location.search;
    // A pager, a row's link and a trajectory's links lead to something new, which is read from its start.
    if (!changesQuery || link.closest(".pager, tbody, .strip, .signals")) return;
    // Clear is gone once it has been used, so the button beside it takes the focus.
    remember(link.closest(".filters .actions")?.querySelector("button") ?? link);
  });

  addEventListener("pageshow", () => {
    const remembered = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
    sessionStorage.removeItem(STORAGE_KEY);
    if (remembered?.path !== location.pathname) return;
    const control = controlsLabelled(remembered.label)[remembered.position];
    const menu = control?.closest("details");
    if (menu) menu.open = true;
    control?.focus();
  });
}
