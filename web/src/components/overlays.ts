// The elements that can cover the table.

/** Returns the open dialogs, and the chat if it is laid over the table instead of beside it. */
export function getOverlays(): Element[] {
  const chat = document.querySelector(".chat.open");
  const dialogs = [...document.querySelectorAll("dialog[open]")];
  return chat && getComputedStyle(chat).position === "fixed" ? [chat, ...dialogs] : dialogs;
}
