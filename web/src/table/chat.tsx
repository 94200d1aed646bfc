// One log of the dealer's announcements and the players' chat.
import type { JSX, TargetedEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Form, Toggle } from "../components/form";
import { IconButton } from "../components/icon";
import { LineText } from "../components/line-text";
import { callWorker } from "../core/client";
import type { LogItem } from "./table-state";

interface Props {
  log: LogItem[];
  /** Whether the chat covers the table. It applies only when the window is too narrow for both. */
  isOpen: boolean;
  isConnected: boolean;
  /** The label of a button that closes the chat, while the table needs the player. */
  returnLabel?: string;
  onOpen(): void;
  onClose(): void;
}

export function Chat({ log, isOpen, isConnected, returnLabel, onOpen, onClose }: Props): JSX.Element {
  const [showsDealer, setShowsDealer] = useState(true);
  const [text, setText] = useState("");
  const list = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLInputElement>(null);
  const isAtBottom = useRef(true);
  useLayoutEffect(() => {
    if (isAtBottom.current) list.current?.scrollTo(0, list.current.scrollHeight);
  }, [log, isOpen, showsDealer]);
  const handleScroll = ({ currentTarget: container }: TargetedEvent<HTMLDivElement>): void => {
    isAtBottom.current = container.scrollHeight - container.scrollTop - container.clientHeight < 40;
  };
  const sendMessage = async (): Promise<void> => {
    // Clicking Send takes the focus from the field, and the next message must not become shortcuts.
    input.current?.focus();
    if (!isConnected) throw new Error("the table is not connected");
    await callWorker("sendChat", text);
    // The user may have typed more during the call.
    setText((current) => (current.startsWith(text) ? current.slice(text.length) : current));
  };
  return (
    <aside class={`chat ${isOpen ? "open" : ""}`} aria-label="Chat">
      <header>
        <h2>Chat</h2>
        <Toggle label="Dealer messages" checked={showsDealer} onChange={() => setShowsDealer(!showsDealer)} />
        <IconButton icon="close" label="Close the chat" class="narrow-only" onClick={onClose} />
      </header>
      {returnLabel && (
        <button class="primary narrow-only" onClick={onClose}>
          {returnLabel}
        </button>
      )}
      <div ref={list} class="log" onScroll={handleScroll}>
        {log
          .filter((item) => showsDealer || item.kind === "chat")
          .map(({ key, kind, sender, line }) => (
            <p key={key} class={`line-${kind}`}>
              {sender && (
                <b>
                  <bdi>{sender}</bdi>{" "}
                </b>
              )}
              <LineText line={line} />
            </p>
          ))}
      </div>
      <Form class="inline" submitLabel="Send" isSecondary onSubmit={sendMessage}>
        <input
          ref={input}
          aria-label="Say something"
          placeholder="Say something"
          maxLength={280}
          required
          value={text}
          // If the window becomes narrow, the chat then stays on the screen.
          onFocus={onOpen}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </Form>
    </aside>
  );
}
