// The form for a new table. An empty field is not sent, so the core supplies its default.
import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { CatalogContext } from "../components/catalog";
import { AmountField, Field, Form, Toggle } from "../components/form";
import { Warning } from "../components/layout";
import type { TableOptions } from "../core/messages";

const BOOLEAN_OPTIONS = ["approve", "straddle", "run_it_twice", "big_blind_ante"];

function parseTableOptions(fields: Record<string, string>, games: string[]): TableOptions {
  const { small, big, levels, payouts, deal = "sealed", level_minutes, ...rest } = fields;
  const options: TableOptions = {
    games,
    deal: deal as TableOptions["deal"],
    blinds: `${Number(small)}/${Number(big)}`,
  };
  const splitList = (text: string): string[] => text.split(",").filter((item) => item.trim());
  for (const [name, value] of Object.entries(rest)) {
    if (value !== "") Object.assign(options, { [name]: BOOLEAN_OPTIONS.includes(name) ? true : Number(value) });
  }
  if (levels) options.levels = splitList(levels);
  if (payouts) options.payouts = splitList(payouts).map(Number);
  if (level_minutes) options.level_time = 60 * Number(level_minutes);
  return options;
}

export function NewTable({ onOpen }: { onOpen(options: TableOptions, bots: number): Promise<void> }): JSX.Element {
  const { games, referee_warning } = useContext(CatalogContext);
  const [gameCodes, setGameCodes] = useState(["NT"]);
  const [isReferee, setReferee] = useState(false);
  const [isTournament, setTournament] = useState(false);
  const [seats, setSeats] = useState(6);
  const selectedGames = games.filter((game) => gameCodes.includes(game.code));
  const maxSeatCount = Math.max(
    2,
    Math.min(...selectedGames.map((game) => (isReferee ? game.max_referee_seats : game.max_sealed_seats))),
  );
  const seatCount = Math.min(seats, maxSeatCount);

  return (
    <Form
      submitLabel="Open the table"
      onSubmit={({ bots, ...fields }) => onOpen(parseTableOptions(fields, gameCodes), Number(bots))}
    >
      {gameCodes.map((code, index) => (
        <label key={index} class="field">
          <span>{index === 0 ? "Game" : "Then"}</span>
          <select
            value={code}
            onChange={({ currentTarget }) => setGameCodes(gameCodes.with(index, currentTarget.value).filter(Boolean))}
          >
            {games.map((game) => (
              <option key={game.code} value={game.code}>
                {game.name}
              </option>
            ))}
            {index > 0 && <option value="">(remove)</option>}
          </select>
        </label>
      ))}
      <div class="pair">
        <AmountField label="Small blind" name="small" defaultValue="1" required />
        <AmountField label="Big blind" name="big" defaultValue="2" required />
        <AmountField label={isTournament ? "Starting stack" : "Buy-in"} name="stack" placeholder="100 big blinds" />
        <label class="field">
          <span>Seats</span>
          <select
            name="seats"
            value={seatCount}
            onChange={({ currentTarget }) => setSeats(Number(currentTarget.value))}
          >
            {Array.from({ length: maxSeatCount - 1 }, (_, index) => (
              <option key={index} value={index + 2}>
                {index + 2}
              </option>
            ))}
          </select>
        </label>
      </div>
      <Toggle label="Sit-and-go tournament" checked={isTournament} onChange={() => setTournament(!isTournament)} />
      {isTournament && (
        <div class="pair">
          <AmountField label="Entry fee" name="sit_and_go" defaultValue="10" required />
          <Field label="Prize shares" name="payouts" placeholder="65, 35" pattern="[0-9, ]*" />
          <AmountField label="Hands a level" name="level_hands" placeholder="10" />
          <AmountField label="Or minutes a level" name="level_minutes" />
          <Field label="Blind levels" name="levels" placeholder="1/2, 2/4, 3/6, …" />
        </div>
      )}
      <details>
        <summary>House rules, clocks and bots</summary>
        <div class="stack">
          <Toggle label="I approve each new player" name="approve" />
          <Toggle label="Allow straddles" name="straddle" />
          <Toggle label="Allow running it twice" name="run_it_twice" />
          <Toggle label="The big blind antes for all" name="big_blind_ante" />
          <div class="pair">
            <AmountField label="Ante" name="ante" placeholder="0" />
            <AmountField label="House bots" name="bots" placeholder="0" max={seatCount - 1} />
            <AmountField label="Least buy-in" name="min_buy_in" placeholder="0.2 × buy-in" />
            <AmountField label="Largest buy-in" name="max_buy_in" placeholder="2 × buy-in" />
            <AmountField label="Seconds a turn" name="clock" placeholder="30" />
            <AmountField label="Time bank, seconds" name="bank" placeholder="as a turn" />
            <AmountField label="Seconds to reconnect" name="grace" placeholder="60" />
            <AmountField label="Seconds between hands" name="pause" placeholder="4" />
            {gameCodes.length > 1 && (
              <AmountField label="Hands of each game" name="hands_per_game" placeholder="one orbit" />
            )}
          </div>
          <button type="button" onClick={() => setGameCodes([...gameCodes, "PO"])}>
            Add a game to the rotation
          </button>
          <label class="field">
            <span>Deal</span>
            <select name="deal" onChange={({ currentTarget }) => setReferee(currentTarget.value === "referee")}>
              <option value="sealed">Sealed: nobody sees your cards</option>
              <option value="referee">Referee: the host sees every card</option>
            </select>
          </label>
        </div>
      </details>
      <Warning message={isReferee ? referee_warning : null} />
    </Form>
  );
}
