import type { ComponentChildren, JSX } from "preact";
import { baseUrl } from "../core/host";

/** The frame of every screen that has no table. */
export function Layout({ title, children }: { title?: string; children: ComponentChildren }): JSX.Element {
  return (
    <main class="layout stack">
      <a class="brand" href={`${baseUrl}/`}>
        <img src={`${baseUrl}/icon.svg`} alt="" />
        Cutcard
      </a>
      {title && <h1>{title}</h1>}
      {children}
    </main>
  );
}

/** Shows the warning of a table's deal mode, if it has one. */
export function Warning({ message }: { message: string | null }): JSX.Element | null {
  return message ? <p class="warning">{message}</p> : null;
}
