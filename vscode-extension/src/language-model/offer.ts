/**
 * Offer a language model once ever, on a machine with a GPU.
 *
 * Checked by test/language-model.test.ts.
 */

import type { Status } from "../status";

const HAS_OFFERED = "hasOfferedLanguageModel";

/** The part of VS Code's `globalState` that is used. */
export interface Memory {
  get(key: string): unknown;
  update(key: string, value: boolean): unknown;
}

/** `setting` counts too, because a model that is loading or broken is not yet in the status. */
export function offerOnce(
  status: Status,
  setting: string,
  memory: Memory,
  offer: () => void,
): void {
  // An older server reports no `languageModel` at all, and could not download one.
  const isDue = "device" in status && status.device === "cuda" && status.languageModel === "";
  if (isDue && !setting && !memory.get(HAS_OFFERED)) {
    // Before any answer: an offer that was ignored has still been made.
    memory.update(HAS_OFFERED, true);
    offer();
  }
}
