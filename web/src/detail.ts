/** Whether answers come in full, with what means little for the game or the question. */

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
  const toggle = button("", flip, { title: "Show or leave out what means little for this game or question" });
  apply();
  return toggle;
}
