// The screen of a table.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatCardName } from "../components/card";
import { useGame } from "../components/catalog";
import { capitalize, formatChips, formatList } from "../components/format";
import { Icon, IconButton } from "../components/icon";
import { Layout } from "../components/layout";
import { formatSpokenLine } from "../components/line-text";
import { readSettings, updateSettings } from "../components/settings";
import { callWorker } from "../core/client";
import { requestBots } from "../core/host";
import type { Link } from "../core/messages";
import type { Decision, Request, TableView } from "../core/types";
import { ActionBar, DECISION_STEPS, getReturnLabel } from "./action-bar";
import { Banners, WarningQueue } from "./banners";
import { Chat } from "./chat";
import { Felt } from "./felt";
import { takeJoinOptions } from "./join-options";
import { MisbehaviorReport } from "./misbehavior";
import type { Panel } from "./panel-props";
import { Panels } from "./panels";
import { useRunOut } from "./run-out";
import { useShortcuts } from "./shortcuts";
import { type TableState, useTableState } from "./table-state";
import { playTurnSound } from "./turn-sound";
import { Wallet } from "./wallet";

/** The number of failed connection attempts that are not shown to the user. */
const MAX_SILENT_FAILURES = 2;

export function Table({ link }: { link: Link }): JSX.Element {
  const [state, reportFailure] = useTableState(link);
  const wallet = state.view?.terms.cashiers?.escrow && (
    <>
      <h2>Wallet</h2>
      <Wallet view={state.view} />
    </>
  );
  if (state.evidence) return <MisbehaviorReport evidence={state.evidence}>{wallet}</MisbehaviorReport>;
  if (state.dismissalReason) {
    return (
      <Layout title="This tab has stopped">
        <p role="alert">{capitalize(state.dismissalReason)}.</p>
        <button class="primary" onClick={() => location.reload()}>
          Play here
        </button>
        {wallet}
      </Layout>
    );
  }
  if (state.view) return <TableScreen link={link} state={state} view={state.view} reportFailure={reportFailure} />;
  if (state.failureCount <= MAX_SILENT_FAILURES)
    return (
      <Layout>
        <p class="muted">Connecting…</p>
      </Layout>
    );
  return (
    <Layout title="The table does not answer">
      <p role="alert">
        Either <b>{link.host}</b> cannot be reached, or it has no such table. Retrying…
      </p>
    </Layout>
  );
}

interface Props {
  link: Link;
  state: TableState;
  view: TableView;
  reportFailure(task: Promise<unknown>): void;
}

function TableScreen(props: Props): JSX.Element {
  const { link, state, reportFailure } = props;
  const view = useRunOut(props.view);
  const { hand, ask: prompt, turn, your_seat } = view;

  const isNewPlayer =
    !view.sheet.balances.some(({ id }) => id === view.you) && !view.applicants.some(({ id }) => id === view.you);
  const canSit = your_seat === null && !view.closed && !view.level && view.pending.length === 0;
  const seatingPanel = view.terms.cashiers?.escrow && !view.account.payout ? "wallet" : "sit";
  const [panel, setPanel] = useState<Panel | undefined>(
    isNewPlayer && canSit && view.seats.includes(null) ? seatingPanel : undefined,
  );
  const [requestedSeat, setRequestedSeat] = useState<number | null>(null);
  const [isChatOpen, setChatOpen] = useState(false);
  const [readCount, setReadCount] = useState(0);
  const [turnSelection, setTurnSelection] = useState({ turn, slots: [] as number[] });
  const game = useGame(hand?.play.game ?? view.game);
  const title = `${game?.name} ${view.formatted_stakes}`;

  const isOwnTurn = Boolean(prompt) && prompt?.type !== "offer";
  useEffect(() => {
    document.title = `${isOwnTurn ? "● Your turn" : title} · Cutcard`;
    if (isOwnTurn && readSettings().sound) playTurnSound();
  }, [turn, title]);
  useEffect(() => {
    if (isChatOpen) setReadCount(state.chatCount);
  }, [isChatOpen, state.chatCount]);
  useEffect(() => {
    if (your_seat === null) return;
    const others = readSettings().recent.filter(({ url }) => url !== location.href);
    updateSettings({
      recent: [{ url: location.href, title: `${title} · ${new Date().toLocaleDateString()}` }, ...others].slice(0, 5),
    });
    const joinOptions = takeJoinOptions(link.table);
    if (joinOptions?.bots) reportFailure(requestBots(link, joinOptions.bots));
    else if (joinOptions) setPanel("invite");
  }, [your_seat]);

  const hole = hand?.play.players[hand.players.findIndex(({ id }) => id === view.you)]?.hole ?? [];
  const selectedSlots = turnSelection.turn === turn ? turnSelection.slots : [];
  const toggleSlot = (slot: number): void =>
    setTurnSelection({
      turn,
      slots: selectedSlots.includes(slot) ? selectedSlots.filter((other) => other !== slot) : [...selectedSlots, slot],
    });
  const selection = prompt?.type === "discard" || prompt?.type === "offer" ? { selectedSlots, toggleSlot } : undefined;
  useShortcuts(Object.fromEntries(selection ? hole.map((_, slot) => [slot + 1, () => toggleSlot(slot)]) : []));

  const submitDecision = (decision: Decision): void =>
    reportFailure(callWorker("submitDecision", turn ?? "", decision));
  const submitRequest = (request: Request): void => reportFailure(callWorker("submitRequest", request));
  const handleSit = (seat: number): void => {
    setRequestedSeat(seat);
    setPanel(seatingPanel);
  };
  const pendingPlayer =
    view.owner === view.you &&
    view.applicants.find(
      ({ id }) =>
        !view.pending.some(
          (pending) => pending.type === "order" && "player" in pending.order && pending.order.player === id,
        ),
    );
  const { countdown, terms: settings } = view;
  const clock = {
    turn: settings.clocks.turn,
    bank: settings.clocks.bank,
    turnEnds: state.viewReceivedAt + countdown.turn,
    bankEnds: state.viewReceivedAt + countdown.limit,
  };

  return (
    <div class="table">
      <header class="bar">
        <IconButton icon="menu" label="Menu" onClick={() => setPanel("menu")} />
        <h1>
          {/* "Fixed-limit seven-card stud" does not fit on one line of a phone. */}
          <span>{capitalize(game?.variant_name ?? "")}</span>
          <small>
            {[
              `${game?.limit_name} ${view.formatted_stakes}`,
              view.level && `level ${view.level.number}`,
              hand && `hand ${formatChips(hand.number)}`,
            ]
              .filter(Boolean)
              .join(" · ")}
          </small>
        </h1>
        {hand && (
          <button class="checks-button" title="What your browser has checked" onClick={() => setPanel("checks")}>
            <Icon name="checked" /> Checked
          </button>
        )}
        <IconButton icon="history" label="History" class="wide-only" onClick={() => setPanel("history")} />
        <IconButton icon="invite" label="Invite" class="wide-only" onClick={() => setPanel("invite")} />
        <IconButton
          icon="chat"
          label="Open the chat"
          class="narrow-only"
          badge={state.chatCount - readCount}
          onClick={() => setChatOpen(true)}
        />
      </header>
      <main class="play">
        <div class="alerts">
          <Banners view={view} />
          <WarningQueue warnings={state.warnings} />
        </div>
        <div class="notices">
          {state.failureCount > MAX_SILENT_FAILURES && (
            <p class="notice" role="alert">
              Reconnecting… Your hand is safe.
            </p>
          )}
          {state.transientNotice && (
            <p key={state.transientNotice.key} class="notice transient" role="alert">
              {capitalize(state.transientNotice.text)}
            </p>
          )}
          {pendingPlayer && (
            <div key={pendingPlayer.id} class="notice interactive">
              <span>
                <bdi>{pendingPlayer.name}</bdi> asks for a seat
              </span>
              <button
                onClick={() => submitRequest({ type: "order", order: { type: "remove", player: pendingPlayer.id } })}
              >
                Refuse
              </button>
              <button
                class="primary"
                onClick={() => submitRequest({ type: "order", order: { type: "approve", player: pendingPlayer.id } })}
              >
                Let in
              </button>
            </div>
          )}
        </div>
        <Felt
          seats={view.seats}
          hand={hand}
          heroSeat={your_seat ?? 0}
          actingSeats={DECISION_STEPS.includes(view.step) ? view.waiting_for : []}
          clock={clock}
          selection={selection}
          onSit={canSit ? handleSit : undefined}
        >
          Cutcard
        </Felt>
        <ActionBar
          view={view}
          selectedSlots={selectedSlots}
          submitDecision={submitDecision}
          submitRequest={submitRequest}
          setPanel={setPanel}
        />
      </main>
      <Chat
        log={state.log}
        isOpen={isChatOpen}
        isConnected={view.connected}
        returnLabel={getReturnLabel(view)}
        onOpen={() => setChatOpen(true)}
        onClose={() => setChatOpen(false)}
      />
      <div class="visually-hidden" role="log">
        {state.log.slice(-12).map(({ key, sender, line }) => (
          <p key={key}>
            {sender} {formatSpokenLine(line)}
          </p>
        ))}
        {isOwnTurn && <p key={turn}>Your turn. You hold {formatList(hole.map(({ card }) => formatCardName(card)))}.</p>}
      </div>
      {/* Panels get the current stacks, not a run-out's: a correction is a difference from the stack shown. */}
      {panel && (
        <Panels
          panel={panel}
          link={link}
          view={props.view}
          requestedSeat={requestedSeat}
          submitRequest={submitRequest}
          setPanel={setPanel}
        />
      )}
    </div>
  );
}
