/** How the real generator stands to ideal dice, which every card of odds says first. */

import { isAbout } from "../blocks";
import { type Child, h, prose } from "../dom";
import type { Block, Odds } from "../reports";

/** What the real generator makes of the odds, if a reader has to know that first. */
export function news({ check }: Odds): Child {
  return check && check.finding !== "agrees" && h("p", { class: "news" }, prose(check.text));
}

/** It also leaves out the caption of the table of both views, which would stand apart from that table. */
export function withoutNews(all: Block[]): Block[] {
  return all.filter((block) => !isAbout(block, "generator-check") && !isAbout(block, "other-view"));
}
