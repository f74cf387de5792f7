/**
 * The theme is the reader's preference, so it is stored outside the URL and the Back button does not change
 * it.
 */
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { currentRoute } from "./route.js";
import { tabStorage } from "./storage.js";

export function ThemeSwitch(): JSX.Element {
  const { style } = document.documentElement;
  useLayoutEffect(() => {
    style.colorScheme = tabStorage?.getItem("theme") ?? currentRoute().theme ?? "";
  }, []);

  function toggle(): void {
    const dark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
    tabStorage?.setItem("theme", style.colorScheme);
  }
  return (
    <button class="icon" aria-label="Switch between light and dark" onClick={toggle}>
      <span class="half-moon" />
    </button>
  );
}
