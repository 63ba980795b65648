import { Cell } from "../ui/cell";

/** "light", "dark" or "system". It is kept in this browser. */
export const theme = new Cell(localStorage.getItem("theme") ?? "system");

export function applyTheme(chosen = theme.value): void {
  localStorage.setItem("theme", chosen);
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}
