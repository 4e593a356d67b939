// A menu is a <details> element, which works without this script. This adds the usual ways to close one.
const openMenu = () => document.querySelector("details.menu[open]");

document.addEventListener("click", (event) => {
  const menu = openMenu();
  if (menu && !menu.contains(event.target)) menu.open = false;
});

document.addEventListener("keydown", (event) => {
  const menu = openMenu();
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// Otherwise Back would show the page with the menu still open.
addEventListener("pagehide", () => openMenu()?.removeAttribute("open"));

// Browsers offer the clipboard only to secure pages, so elsewhere these buttons stay hidden.
for (const button of document.querySelectorAll("button.copy-link")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Link copied";
  });
}
