import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./icon";
import { GUARD_INTERVAL } from "./input-guard";

interface Props {
  title: string;
  class?: string;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal dialog. The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog(props: Props): JSX.Element {
  const { title, onClose, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // The second tap of a double tap must not land on the backdrop that the first one opened.
    const enabledAt = performance.now() + GUARD_INTERVAL;
    element?.addEventListener("mousedown", ({ target, timeStamp }) => {
      if (target === element && timeStamp >= enabledAt) element.close();
    });
  }, []);
  return (
    <dialog ref={dialog} class={props.class} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}
