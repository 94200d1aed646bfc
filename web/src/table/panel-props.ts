// The types that the table's dialogs share.
import type { Link } from "../core/messages";
import type { Request, TableView } from "../core/types";

export type Panel =
  | "menu"
  | "sit"
  | "top_up"
  | "invite"
  | "checks"
  | "history"
  | "settlement"
  | "levels"
  | "owner"
  | "identity"
  | "cashiers"
  | "wallet";

export interface PanelProps {
  link: Link;
  view: TableView;
  /** The index of the empty seat that the user clicked, if any. */
  requestedSeat: number | null;
  submitRequest(request: Request): void;
  /** Shows `panel`, or closes the current one if it is `undefined`. */
  setPanel(panel: Panel | undefined): void;
}
