import type { JSX } from "preact";
import { Toggle } from "../components/form";
import { updateSettings, useSettings } from "../components/settings";
import { baseUrl } from "../core/host";
import type { Request } from "../core/types";
import type { Panel, PanelProps } from "./panel-props";

export function Menu({ view, submitRequest, setPanel }: PanelProps): JSX.Element {
  const { sound, fourColours } = useSettings();
  const { terms: settings, pending } = view;
  const seat = view.seats[view.your_seat ?? -1];
  const lastRequest = pending.findLast(({ type }) => type === "sit_out" || type === "sit_in");
  const isSittingOut = lastRequest ? lastRequest.type === "sit_out" : Boolean(seat?.sitting_out);
  const isStraddling =
    pending.findLast((pendingRequest) => pendingRequest.type === "straddle")?.on ?? Boolean(seat?.straddle);
  const renderItem = (label: string, panel: Panel): JSX.Element => (
    <button onClick={() => setPanel(panel)}>{label}</button>
  );
  const submitAndClose = (request: Request): void => {
    submitRequest(request);
    setPanel(undefined);
  };
  const leaveTable = (): void => {
    if (!view.level || confirm("Leaving a sit-and-go gives up your chips. Leave?")) submitAndClose({ type: "leave" });
  };
  return (
    <>
      <div class="pair">
        {renderItem("Invite friends", "invite")}
        {renderItem("History", "history")}
        {renderItem("Settle up", "settlement")}
        {settings.tournament ? renderItem("Levels and prizes", "levels") : seat && renderItem("Buy chips", "top_up")}
        {view.owner === view.you && !view.closed && renderItem("Owner's controls", "owner")}
        {settings.cashiers?.escrow && renderItem("Wallet", "wallet")}
        {settings.cashiers && renderItem("Cashiers", "cashiers")}
        {renderItem("Your identity", "identity")}
      </div>
      {seat && (
        <Toggle
          label="Sit out from the next hand"
          checked={isSittingOut}
          onChange={() => submitRequest({ type: isSittingOut ? "sit_in" : "sit_out" })}
        />
      )}
      {seat && settings.straddle && (
        <Toggle
          label="Straddle when under the gun"
          checked={isStraddling}
          onChange={() => submitRequest({ type: "straddle", on: !isStraddling })}
        />
      )}
      <Toggle label="Sound on my turn" checked={sound} onChange={() => updateSettings({ sound: !sound })} />
      <Toggle
        label="Four-colour deck"
        checked={fourColours}
        onChange={() => updateSettings({ fourColours: !fourColours })}
      />
      <p class="muted wide-only">
        Keys: F folds, C checks or calls, R raises, 1 to 7 pick cards, D draws, S shows, M mucks.
      </p>
      {seat && (
        <button class="fold" onClick={leaveTable}>
          Cash out and leave
        </button>
      )}
      <a class="link" href={`${baseUrl}/`}>
        Other tables
      </a>
    </>
  );
}
