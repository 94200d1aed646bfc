// The bar under the table: the buttons of the player's turn, or else the table's status and the next thing to do.
import type { JSX } from "preact";
import { capitalize, formatChips, formatList } from "../components/format";
import { Awards } from "../components/line-text";
import type { Decision, Request, TableView } from "../core/types";
import { Actions } from "./actions";
import { ConsentPrompt, needsConsent } from "./consent";
import type { Panel } from "./panel-props";
import { usePreAction } from "./pre-action";

/** The steps in which a player decides, as opposed to those that a client answers automatically. */
export const DECISION_STEPS: TableView["step"][] = ["bet", "discard", "vote", "showdown"];

/** Returns why the player should leave a dialog or the chat for the table, if there is a reason. */
export function getReturnLabel(view: TableView): string | undefined {
  if (view.ask && view.ask.type !== "offer") return "It's your turn: back to the table";
  return needsConsent(view) ? "Accept or leave: back to the table" : undefined;
}

function formatStatus(view: TableView): string {
  const awaitedNames = formatList(view.waiting_for.map((seat) => view.seats[seat]?.name ?? `seat ${seat + 1}`));
  if (view.closed) return "The table is closed";
  if (view.step === "lobby") {
    if (view.can_deal) return "The next hand is coming";
    if (view.paused) return "The owner has paused the table";
    return view.terms.tournament && !view.level ? "The sit-and-go starts when it is full" : "Waiting for players";
  }
  if (DECISION_STEPS.includes(view.step)) return `Waiting for ${awaitedNames}`;
  const activity = view.redealing ? "Shuffling the cards to come anew" : view.is_preparing ? "Shuffling" : "Dealing";
  if (view.hand?.play.outcome && (view.step === "offer" || !awaitedNames)) return "The next hand is coming";
  return awaitedNames
    ? `${activity}: waiting for ${view.waiting_for.length > 2 ? `${view.waiting_for.length} players` : awaitedNames}`
    : `${activity}…`;
}

interface Props {
  view: TableView;
  selectedSlots: number[];
  submitDecision(decision: Decision): void;
  submitRequest(request: Request): void;
  setPanel(panel: Panel): void;
}

/** Renders the next step for a user who is not being dealt in, if there is one. */
function renderNextStep({ view, submitRequest, setPanel }: Props): JSX.Element | null {
  const seat = view.seats[view.your_seat ?? -1];
  const isPending = (type: Request["type"]): boolean =>
    view.pending.some((pendingRequest) => pendingRequest.type === type);
  const renderButton = (label: string, onClick: () => void): JSX.Element => (
    <button class="primary" onClick={onClick}>
      {label}
    </button>
  );
  const renderStatus = (message: string): JSX.Element => <p class="status">{message}</p>;
  const isInHand = view.hand && !view.hand.play.outcome && view.hand.players.some(({ id }) => id === view.you);
  const escrow = view.terms.cashiers?.escrow;
  if (view.closed && escrow) return renderButton("Wallet", () => setPanel("wallet"));
  if (view.closed) return renderButton("Settle up", () => setPanel("settlement"));
  if (!seat) {
    if (view.applicants.some(({ id }) => id === view.you)) return renderStatus("The owner has yet to let you in");
    if (isPending("sit") && escrow)
      return renderStatus("You will be seated between hands, once the cashiers have seen your deposit");
    if (isPending("sit")) return renderStatus("You will be seated after this hand");
    if (view.level) return renderStatus("The sit-and-go has started. You can watch it");
    if (!view.seats.includes(null)) return renderStatus("Table is full. You can watch until a seat is free");
    return renderButton("Take a seat", () => setPanel(escrow ? "wallet" : "sit"));
  }
  if (isPending("leave")) return isInHand ? null : renderStatus("You leave after this hand");
  if (seat.stack === 0 && !isInHand && !view.terms.tournament) {
    return isPending("top_up")
      ? renderStatus("Your chips come after this hand")
      : renderButton("Buy more chips", () => setPanel("top_up"));
  }
  if (seat.sitting_out) {
    const returnLabel = seat.owes ? `I'm back (post ${formatChips(seat.owes)})` : "I'm back";
    return isPending("sit_in")
      ? renderStatus("You will be dealt in next hand")
      : renderButton(returnLabel, () => submitRequest({ type: "sit_in" }));
  }
  const needsPlayers =
    view.step === "lobby" && view.seats.filter(Boolean).length < (view.terms.tournament ? view.seats.length : 2);
  return needsPlayers && !view.level ? renderButton("Invite friends", () => setPanel("invite")) : null;
}

export function ActionBar(props: Props): JSX.Element {
  const { view, selectedSlots, submitDecision } = props;
  const { ask: prompt, hand } = view;
  const [preActions, isAnswering] = usePreAction(view, submitDecision);
  const holding = hand?.play.players[hand.players.findIndex(({ id }) => id === view.you)]?.holding;
  const awards = view.award_lines;
  if (view.consent && needsConsent(view)) {
    return (
      <section class="action-bar" aria-label="Your move">
        {/* The key restarts the input guard when the consent changes under the same buttons. */}
        <ConsentPrompt
          key={JSON.stringify(view.consent)}
          consent={view.consent}
          message={view.consent_message ?? ""}
          onLeave={() => props.submitRequest({ type: "leave" })}
        />
      </section>
    );
  }
  return (
    <section class="action-bar" aria-label="Your move">
      {holding && awards.length === 0 && <p class="holding">{capitalize(holding)}</p>}
      {prompt && !isAnswering ? (
        <div key={view.turn} class="turn">
          <Actions view={view} prompt={prompt} selectedSlots={selectedSlots} submitDecision={submitDecision} />
        </div>
      ) : (
        <>
          {awards.length > 0 && <Awards lines={awards} />}
          <p class="status">{formatStatus(view)}</p>
          {renderNextStep(props) ?? preActions}
        </>
      )}
    </section>
  );
}
