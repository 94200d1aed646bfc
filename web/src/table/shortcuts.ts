import { useLayoutEffect } from "preact/hooks";
import { getOverlays } from "../components/overlays";
import { isTextField, isTyping } from "../components/typing";

/** Binds single-key shortcuts. They are ignored if the user is typing text or an overlay that `ownerSelector` does not match is open. */
export function useShortcuts(handlers: Record<string, (() => void) | undefined>, ownerSelector = ":not(*)"): void {
  useLayoutEffect(() => {
    const handleKeyDown = (event: KeyboardEvent): void => {
      const handler = handlers[event.key?.toLowerCase()];
      if (!handler || event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
      const isInChat = event.target instanceof Element && event.target.closest(".chat") !== null;
      if (isInChat || isTextField(event.target) || isTyping(event.timeStamp)) return;
      if (getOverlays().some((overlay) => !overlay.matches(ownerSelector))) return;
      event.preventDefault();
      handler();
    };
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  });
}
