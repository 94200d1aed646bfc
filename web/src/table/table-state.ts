// The state of the table screen, reduced from the worker's events.
import { useEffect, useReducer } from "preact/hooks";
import { addWorkerListener, callWorker } from "../core/client";
import { getErrorMessage, type Link, type MisbehaviorEvidence, type WorkerEvent } from "../core/messages";
import type { TableView, TextLine } from "../core/types";

const MAX_LOG_LENGTH = 400;

/** A tab that was hidden for more than this many milliseconds may have lost its connection without an event. */
const RECONNECT_AFTER_HIDDEN = 5_000;

export interface LogItem {
  key: number;
  kind: "event" | "heading" | "chat" | "notice";
  line: TextLine;
  /** The sender of a chat message. */
  sender?: string;
}

export interface TableState {
  view?: TableView;
  /** When `view` arrived, by `performance.now()`. Its countdown is relative to this time. */
  viewReceivedAt: number;
  log: LogItem[];
  chatCount: number;
  /** The latest notice that is shown for a few seconds. */
  transientNotice?: { key: number; text: string };
  /** The notices that stay on the screen until they are dismissed, oldest first. */
  warnings: string[];
  /** The number of consecutive failed connection attempts. */
  failureCount: number;
  dismissalReason?: string;
  evidence?: MisbehaviorEvidence;
}

const INITIAL_STATE: TableState = { viewReceivedAt: 0, log: [], warnings: [], chatCount: 0, failureCount: 0 };

const createPlainLine = (value: string): TextLine => [{ type: "text", value }];
const getLastLogKey = ({ log }: TableState): number => log.at(-1)?.key ?? 0;

function appendToLog(state: TableState, items: Omit<LogItem, "key">[]): TableState {
  const keyedItems = items.map((item, index) => ({ ...item, key: getLastLogKey(state) + index + 1 }));
  return { ...state, log: [...state.log, ...keyedItems].slice(-MAX_LOG_LENGTH) };
}

function applyEvent(state: TableState, event: WorkerEvent): TableState {
  switch (event.type) {
    case "view":
      return { ...state, view: JSON.parse(event.json), viewReceivedAt: performance.now() };
    case "announcement": {
      const kind = event.starts_hand ? "heading" : "event";
      return appendToLog(
        state,
        event.lines.map((line) => ({ kind, line })),
      );
    }
    case "chat": {
      const sender = event.name ?? `Spectator ${event.author.slice(0, 8)}`;
      const counted = { ...state, chatCount: state.chatCount + 1 };
      return appendToLog(counted, [{ kind: "chat", sender, line: createPlainLine(event.text) }]);
    }
    case "notice": {
      const { text, level } = event;
      const logged = appendToLog(state, [{ kind: "notice", line: createPlainLine(text) }]);
      if (level === "warning") return { ...logged, warnings: [...state.warnings, text] };
      return level === "transient" ? { ...logged, transientNotice: { key: getLastLogKey(logged), text } } : logged;
    }
    case "connected":
      return { ...state, failureCount: 0 };
    case "reconnect":
      return { ...state, failureCount: state.failureCount + 1 };
    case "dismissed":
      return { ...state, dismissalReason: event.reason };
    case "misbehavior":
      return { ...state, evidence: event.evidence };
    default:
      return state;
  }
}

/** Joins the table at `link`. Returns its state, and a function that shows a promise's rejection as a notice. */
export function useTableState(link: Link): [TableState, (promise: Promise<unknown>) => void] {
  const [state, dispatch] = useReducer(applyEvent, INITIAL_STATE);
  useEffect(() => {
    let hiddenAt = Date.now();
    addEventListener("online", () => void callWorker("reconnect"));
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) hiddenAt = Date.now();
      else if (Date.now() - hiddenAt > RECONNECT_AFTER_HIDDEN) void callWorker("reconnect");
    });
    callWorker("joinTable", link).catch((error: unknown) =>
      dispatch({ type: "dismissed", reason: getErrorMessage(error) }),
    );
    return addWorkerListener(dispatch);
  }, [link]);
  const reportFailure = (promise: Promise<unknown>): void => {
    promise.catch((error: unknown) => dispatch({ type: "notice", text: getErrorMessage(error), level: "transient" }));
  };
  return [state, reportFailure];
}
