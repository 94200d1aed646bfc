// Distinguishes typed text from keyboard commands, even when the text field has lost the focus.

/** A character that follows typed text within this many milliseconds is text too. */
const TYPING_TIMEOUT = 1_000;

/** A space activates the focused button, and the others are the table's shortcuts. */
const COMMAND_CHARACTER = /^[ cdfmorst1-7]$/i;
const TEXT_FIELD = "input:not([type=range], [type=checkbox], [type=file]), select, textarea";

/** Whether the user has typed in a text field and has neither submitted nor left it. The field may be gone. */
let hasUnfinishedText = false;
let lastTypedAt = -Infinity;

export function isTextField(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches(TEXT_FIELD);
}

/** Whether a key press at `timeStamp` continues typed text. */
export function isTyping(timeStamp: number): boolean {
  return hasUnfinishedText || timeStamp - lastTypedAt < TYPING_TIMEOUT;
}

function resetTyping(): void {
  hasUnfinishedText = false;
  lastTypedAt = -Infinity;
}

function handleKeyDown({ key, target, timeStamp, ctrlKey, metaKey }: KeyboardEvent): void {
  if (key === "Tab" || key === "Escape") return resetTyping();
  if (key === "Enter") hasUnfinishedText = false;
  // Named keys are not text. Autofill dispatches events without a `key`.
  if (key?.length !== 1 || ctrlKey || metaKey) return;
  hasUnfinishedText ||= isTextField(target);
  if (isTyping(timeStamp) || !COMMAND_CHARACTER.test(key)) lastTypedAt = timeStamp;
}

export function installTypingTracker(): void {
  addEventListener("keydown", handleKeyDown, { capture: true });
  addEventListener("pointerdown", resetTyping, { capture: true });
}
