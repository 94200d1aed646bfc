// Ignores input to a control that has just appeared, moved, been uncovered or changed its meaning.
//
// Every control is guarded without opting in. Its meaning is its label, unless `data-meaning` overrides that; a control
// whose effect changes under the same label needs a new `key`. `data-unguarded` exempts a subtree.
import { getOverlays } from "./overlays";
import { isTextField, isTyping } from "./typing";

/** Milliseconds for which a control must be unchanged. This is the usual upper bound of a double click. */
export const GUARD_INTERVAL = 500;

/** A shift of up to this many pixels leaves the same control under the finger. */
const POSITION_TOLERANCE = 8;

const CONTROL = ":is(button, a[href], summary, .toggle, input[type=range]):not([data-unguarded] *)";

/** Marks a control during its guard interval. The style sheet disables its pointer events. */
const GUARDED_ATTRIBUTE = "data-guarded";

interface Appearance {
  meaning: string | null;
  /** How many overlays and closed `details` elements hide the control. */
  coverCount: number;
  x: number;
  y: number;
}

interface ControlState extends Appearance {
  /** When the guard interval ends, by `performance.now()`. */
  enabledAt: number;
  timer: number;
}

const states = new WeakMap<Element, ControlState>();
let pointerDownAt = 0;

function measureControl(control: HTMLElement, overlays: Element[]): Appearance {
  // Unlike a bounding rectangle, offsets are unaffected by scrolling and by animated transforms.
  let x = control.offsetWidth / 2;
  let y = control.offsetHeight / 2;
  for (let box: Element | null = control; box instanceof HTMLElement; box = box.offsetParent) {
    x += box.offsetLeft;
    y += box.offsetTop;
  }
  const isCollapsed = control.matches("details:not([open]) > :not(summary), details:not([open]) > :not(summary) *");
  return {
    meaning: control.dataset.meaning ?? control.getAttribute("aria-label") ?? control.textContent,
    coverCount: overlays.filter((overlay) => !overlay.contains(control)).length + Number(isCollapsed),
    x,
    y,
  };
}

function hasChanged(previous: Appearance, current: Appearance): boolean {
  return (
    previous.meaning !== current.meaning ||
    previous.coverCount !== current.coverCount ||
    Math.hypot(previous.x - current.x, previous.y - current.y) > POSITION_TOLERANCE
  );
}

function startGuardInterval(control: Element, appearance: Appearance): void {
  clearTimeout(states.get(control)?.timer);
  control.setAttribute(GUARDED_ATTRIBUTE, "");
  states.set(control, {
    ...appearance,
    enabledAt: performance.now() + GUARD_INTERVAL,
    timer: setTimeout(() => control.removeAttribute(GUARDED_ATTRIBUTE), GUARD_INTERVAL),
  });
}

function scanControls(): void {
  const overlays = getOverlays();
  // Measuring everything before the first write costs one layout instead of one for each control.
  const measurements = [...document.querySelectorAll<HTMLElement>(CONTROL)].map(
    (control) => [control, measureControl(control, overlays)] as const,
  );
  for (const [control, current] of measurements) {
    const previous = states.get(control);
    if (!previous || hasChanged(previous, current)) startGuardInterval(control, current);
  }
}

/** A tap on a guarded control restarts its interval, so that no later tap of the same series lands either. */
function handlePointerDown({ clientX, clientY, timeStamp }: PointerEvent): void {
  pointerDownAt = timeStamp;
  for (const control of document.querySelectorAll(`[${GUARDED_ATTRIBUTE}]`)) {
    const { left, right, top, bottom } = control.getBoundingClientRect();
    const state = states.get(control);
    if (state && clientX >= left && clientX <= right && clientY >= top && clientY <= bottom)
      startGuardInterval(control, state);
  }
}

/** Cancels what CSS cannot: a press that began before the control was enabled, and activation by keyboard. */
function handleClick(event: MouseEvent): void {
  const control = event.target instanceof Element && event.target.closest(CONTROL);
  if (!control) return;
  const isKeyboard = event.detail === 0;
  // Enter in a text field clicks the submit button of its form, which the user did not have to aim at.
  if (isKeyboard && isTextField(document.activeElement)) return;
  const pressedAt = isKeyboard ? event.timeStamp : pointerDownAt;
  const isEnabled = pressedAt >= (states.get(control)?.enabledAt ?? 0);
  if (isEnabled && !(isKeyboard && isTyping(event.timeStamp))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function installInputGuard(): void {
  new MutationObserver(scanControls).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["aria-label", "class", "data-meaning", "open"],
  });
  addEventListener("resize", scanControls);
  addEventListener("pointerdown", handlePointerDown, { capture: true });
  addEventListener("click", handleClick, { capture: true });
}
