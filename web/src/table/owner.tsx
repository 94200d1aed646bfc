// The owner's commands. Each is recorded in the ledger, and takes effect between hands.
import type { JSX } from "preact";
import { AmountField, Form, useAsyncTask } from "../components/form";
import { formatChips, formatCount } from "../components/format";
import { requestBots } from "../core/host";
import type { OwnerCommand, SeatView } from "../core/types";
import type { PanelProps } from "./panel-props";
import { KindLabel } from "./seat";

export function Owner({ link, view, submitRequest, setPanel }: PanelProps): JSX.Element {
  const { isBusy, error, runTask } = useAsyncTask();
  const { stakes, terms: settings, paused } = view;
  const submitCommand = (command: OwnerCommand): void => submitRequest({ type: "order", order: command });
  const createConfirmHandler = (question: string, command: OwnerCommand) => (): void => {
    if (!confirm(question)) return;
    submitCommand(command);
    setPanel(undefined);
  };
  const seated = view.seats.filter((seat) => seat !== null);
  const botCount = seated.filter(({ kind }) => kind === "house_bot").length;
  const pendingCount = view.pending.filter(({ type }) => type === "order").length;
  const submitStakes = async ({ small, big, ante }: Record<string, string>): Promise<void> =>
    submitCommand({
      type: "stakes",
      stakes: { ...stakes, small_blind: Number(small), big_blind: Number(big), ante: Number(ante) },
    });

  const renderPlayer = ({ id, name, kind, stack }: SeatView): JSX.Element => (
    <details key={id}>
      <summary>
        <bdi>{name}</bdi> <KindLabel kind={kind} /> <span class="muted">{formatChips(stack)}</span>
      </summary>
      <div class="stack">
        {!settings.tournament && (
          <Form
            class="inline"
            submitLabel="Correct"
            isSecondary
            onSubmit={async (fields) => submitCommand({ type: "correct", player: id, stack: Number(fields.stack) })}
          >
            <AmountField label="The right stack" name="stack" required />
          </Form>
        )}
        {id !== view.you && (
          <div class="pair">
            <button
              onClick={createConfirmHandler(`Make ${name} the owner in your place?`, { type: "hand_over", player: id })}
            >
              Make owner
            </button>
            <button
              class="fold"
              onClick={createConfirmHandler(`Cash ${name} out and remove them?`, { type: "remove", player: id })}
            >
              Remove
            </button>
          </div>
        )}
      </div>
    </details>
  );

  return (
    <>
      <p class="muted">
        Every change is recorded, and takes effect between hands. A correction adds or removes the difference from the
        stack shown here. Players must accept higher stakes and added chips.{" "}
        {pendingCount > 0 && <b class="up">{formatCount(pendingCount, "change")} waiting.</b>}
      </p>
      <div class="pair">
        <button onClick={() => submitCommand({ type: paused ? "resume" : "pause" })}>
          {paused ? "Resume dealing" : "Pause dealing"}
        </button>
        <button
          disabled={isBusy || seated.length === view.seats.length || view.level !== null}
          onClick={() => runTask(() => requestBots(link, botCount + 1))}
        >
          Add a bot
        </button>
        {settings.tournament && !view.level && (
          <button class="primary" onClick={() => submitCommand({ type: "start" })}>
            Start now
          </button>
        )}
      </div>
      {error}
      {!settings.tournament && (
        <Form class="inline" submitLabel="Set" isSecondary onSubmit={submitStakes}>
          <AmountField label="Small blind" name="small" defaultValue={String(stakes.small_blind)} required />
          <AmountField label="Big blind" name="big" defaultValue={String(stakes.big_blind)} required />
          <AmountField label="Ante" name="ante" defaultValue={String(stakes.ante)} required />
        </Form>
      )}
      {seated.length > 0 && <h3>Players</h3>}
      {seated.map(renderPlayer)}
      <button
        class="fold"
        onClick={createConfirmHandler("Cash everyone out and close the table for good?", { type: "close" })}
      >
        Close the table
      </button>
    </>
  );
}
