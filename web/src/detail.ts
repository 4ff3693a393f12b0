/** Whether answers come in full, with the figures that are left out by default. */

import { button } from "./dom";
import { keep, load } from "./store";

let { isOn } = load("detail", { isOn: false });

export function isFull(): boolean {
  return isOn;
}

export function detailButton(onChange: () => void): HTMLElement {
  const apply = (): void => {
    toggle.textContent = isOn ? "Less detail" : "Full detail";
  };
  const flip = (): void => {
    isOn = !isOn;
    keep("detail", { isOn });
    apply();
    onChange();
  };
  const toggle = button("", flip, { title: "Show or hide the extra figures, such as entropy and bias" });
  apply();
  return toggle;
}
