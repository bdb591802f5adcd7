// The button that chooses between light and dark.

const themes = ["auto", "light", "dark"];

export function themeButton(button) {
  let theme = themes.find((name) => name === attempt(() => localStorage.getItem("theme"))) ?? "auto";
  const apply = () => {
    document.documentElement.dataset.theme = theme;
    button.textContent = `Theme: ${theme}`;
  };
  button.addEventListener("click", () => {
    theme = themes[(themes.indexOf(theme) + 1) % themes.length];
    attempt(() => localStorage.setItem("theme", theme));
    apply();
  });
  apply();
}

// A browser that blocks storage throws on any use of it.
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
