// Switches between the light and the dark theme.
// This script runs before the page is drawn, so that the other theme never flashes first.
(() => {
  const root = document.documentElement;
  const systemPrefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemPrefersDark.matches);

  function announceTheme() {
    // Swagger UI takes its dark theme from this class.
    root.classList.toggle("dark-mode", isDark());
    document.getElementById("theme")?.setAttribute("aria-pressed", isDark());
    document.dispatchEvent(new Event("themechange"));
  }

  try {
    // Django's admin uses localStorage.theme too, and may store "auto" in it.
    if (["light", "dark"].includes(localStorage.theme)) root.dataset.theme = localStorage.theme;
  } catch {
    // The browser blocks storage, so the system's theme stands.
  }
  systemPrefersDark.addEventListener("change", announceTheme);

  document.addEventListener("DOMContentLoaded", () => {
    const button = document.getElementById("theme");
    button.hidden = false;
    button.addEventListener("click", () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      announceTheme();
      try {
        localStorage.theme = root.dataset.theme;
      } catch {
        // The browser blocks storage, so the choice lasts for this page only.
      }
    });
    announceTheme();
  });
})();
