// Generated from the Rust types by `cargo xtask web`. Do not edit.

/**
 * The identity and the totals with which a player's escrow account is looked up.
 */
export type AccountView = {
  /**
   * The player's public key.
   */
  id: Id;
  /**
   * The address to which the escrow pays, once the player has chosen one.
   */
  payout: Address | null;
  /**
   * The chips of the player's deposit that were bought in or refunded.
   */
  drawn: number;
};

/**
 * The effect of one applied action.
 */
export type ActionEffect = {
  /**
   * The kind of action.
   */
  kind: Move;
  /**
   * The index of the player who acted or received cards, if there was exactly one.
   */
  player: number | null;
  /**
   * The street, as an index into the game's streets.
   */
  street: number;
  /**
   * 0 until the second board is dealt, and 1 from then on.
   */
  run: number;
  /**
   * The number of cards dealt or discarded.
   */
  cards: number;
  /**
   * The chips that the action added to the pot.
   */
  added: number;
  /**
   * The player's total bet on the street after the action.
   */
  to: number;
  /**
   * The increase in the bet to match.
   */
  raised_by: number;
  /**
   * Whether the action put the player all-in.
   */
  all_in: boolean;
};

/**
 * An EVM address, written as `0x` and 40 hex digits.
 */
export type Address = string;

/**
 * The prompt for a pending decision.
 */
export type Ask =
  ({ type: "bet" } & Choices) | { type: "discard" } | { type: "run_twice" } | { type: "showdown" } | { type: "offer" };

/**
 * The result of auditing a ledger in the browser.
 */
export type AuditResult = {
  /**
   * The verdict, and what it covers.
   */
  report: Report;
  /**
   * The report's findings in English.
   */
  findings: Array<string>;
  /**
   * The host's public key, if the ledger's header was readable.
   */
  host: Id | null;
  /**
   * The warning for the table's deal mode, if it has one.
   */
  warning: string | null;
  /**
   * `None` for an excerpt, because its opening balances are unverified.
   */
  settlement: Settlement | null;
  /**
   * `settlement` as CSV.
   */
  settlement_csv: string | null;
};

/**
 * A player's winnings from one pot.
 */
export type Award = {
  /**
   * The index of the winner.
   */
  player: number;
  /**
   * The chips won.
   */
  amount: number;
  /**
   * The part of the pot that was won.
   */
  half: Half;
  /**
   * The winning cards, if there was a showdown.
   */
  holding: Holding | null;
};

/**
 * One player's totals in a [`Settlement`].
 */
export type Balance = {
  /**
   * Public key of the player.
   */
  id: Id;
  /**
   * The player's name, with a prefix of `id` if it is blank or looks like another player's.
   */
  name: string;
  /**
   * Total chips bought.
   */
  paid_in: number;
  /**
   * Total chips cashed out.
   */
  cashed_out: number;
  /**
   * The value still at the table: the stack, the entry fee before a sit-and-go starts, or the
   * Independent Chip Model share of the prizes while it runs.
   */
  at_table: number;
  /**
   * Chips won, or lost if negative. The nets of a settlement sum to zero.
   */
  net: number;
};

/**
 * A legal size for a bet or raise.
 */
export type BetSize = {
  /**
   * The text of its button, such as "½ pot".
   */
  label: string;
  /**
   * The player's total bet on this street.
   */
  to: number;
  /**
   * Whether it takes the player's whole stack.
   */
  is_all_in: boolean;
};

/**
 * A small and a big blind, written `1/2`.
 */
export type Blinds = string;

/**
 * A playing card, written as rank and suit: `As`, `Td`, `2c`. Cards are ordered by
 * [`Card::index`].
 */
export type Card = string;

/**
 * One of a table's cashiers.
 */
export type CashierMember = {
  /**
   * Public key of the cashier.
   */
  id: Id;
  /**
   * The URL at which players and the other cashiers connect to it.
   */
  url: string;
  /**
   * The address with which it signs for the escrow, if the table has one.
   */
  address: Address | null;
};

/**
 * A second role that a cashier has at the same table.
 */
export type CashierRole = "owner" | "host";

/**
 * The seat reaches too few cashiers to prevent a false timeout, so it posts no key.
 */
export type CashierShortfall = {
  /**
   * How many cashiers the seat is connected to.
   */
  reached: number;
  /**
   * `n - m + 1`, the fewest cashiers that overlap every quorum.
   */
  required: number;
};

/**
 * A table's external cashiers.
 */
export type Cashiers = {
  /**
   * The cashiers, in the order that signer sets index.
   */
  members: Array<CashierMember>;
  /**
   * Number of signatures required, which must be a majority.
   */
  quorum: number;
  /**
   * How long the host must be unresponsive before they close the table on a player's request.
   */
  silence: number;
  /**
   * How long they then wait for a longer ledger before closing.
   */
  window: number;
  /**
   * The contract that holds the stakes, or `None` for play chips.
   */
  escrow: EscrowSettings | null;
};

/**
 * The data that is the same at every table.
 */
export type Catalog = {
  games: Array<GameInfo>;
  /**
   * The warning that every view of a referee's table must show.
   */
  referee_warning: string | null;
  checks: Array<CheckDescription>;
};

/**
 * The category of a [`Violation`], as JSON reports name it.
 */
export type Check =
  | "encoding"
  | "charter"
  | "opening"
  | "signature"
  | "anchor"
  | "request"
  | "turn"
  | "rule"
  | "proof"
  | "result"
  | "trailer"
  | "fork"
  | "range";

/**
 * How many entries of a hand passed the checks of one kind.
 */
export type CheckCount = {
  /**
   * The class of checks.
   */
  kind: CheckKind;
  /**
   * The number of entries, which is at least 1.
   */
  count: number;
};

/**
 * The English for a [`CheckKind`].
 */
export type CheckDescription = {
  /**
   * The class of checks.
   */
  kind: CheckKind;
  /**
   * A plural noun, such as "Shuffles".
   */
  title: string;
  /**
   * What passing these checks proves, as a clause without a full stop.
   */
  guarantee: string;
};

/**
 * A class of checks. Browsers store these names in their hand summaries.
 */
export type CheckKind =
  "signature" | "key" | "shuffle" | "shares" | "blinding" | "commitment" | "deck" | "action" | "timeout" | "payout";

/**
 * The legal betting actions of the player whose turn it is.
 */
export type Choices = {
  /**
   * The index of the player to act.
   */
  player: number;
  /**
   * Whether the player may fold. False only while the bring-in is owed.
   */
  fold: boolean;
  /**
   * The chips that a call adds; 0 is a check. Absent while the bring-in is owed.
   */
  call: number | null;
  /**
   * The bring-in, if it is owed.
   */
  bring_in: number | null;
  /**
   * The range of a bet or raise, if one is allowed.
   */
  raise: Raise | null;
};

/**
 * What the user must accept before the seat is dealt in again. At least one field is set.
 */
export type Consent = {
  /**
   * The current stakes, if they exceed the accepted stakes.
   */
  stakes: Stakes | null;
  /**
   * The current stack, if it includes chips that the user did not buy or accept on this device.
   */
  stack: number | null;
  /**
   * Why the seat's last timeout may have been false, if the user has not confirmed it.
   */
  timeout: TimeoutCause | null;
};

/**
 * The time remaining for the awaited seats. It is unsigned, so a client uses it only to adjust its
 * own timer.
 */
export type Countdown = {
  /**
   * Milliseconds until the turn time ends and the time bank starts.
   */
  turn: number;
  /**
   * Milliseconds until a connected client must have submitted its default decision.
   */
  limit: number;
};

/**
 * The pending cards of one receiver.
 */
export type Deal = {
  /**
   * The player or board that receives the cards.
   */
  to: Receiver;
  /**
   * The face of each card. Cards dealt to a tabled hand are face up.
   */
  faces: Array<Face>;
};

/**
 * How the cards are dealt.
 */
export type DealMode = "sealed" | "referee";

/**
 * One payment in a [`Settlement`].
 */
export type Debt = {
  /**
   * Name of the payer.
   */
  from: string;
  /**
   * Name of the payee.
   */
  to: string;
  /**
   * The amount to pay.
   */
  chips: number;
};

/**
 * A player's decision.
 */
export type Decision =
  | { action: "fold" }
  | { action: "call" }
  | { action: "bring_in" }
  | {
      action: "raise";
      /**
       * The player's total for this street.
       */
      to: number;
    }
  | {
      action: "discard";
      /**
       * The zero-based indexes of the hole cards to discard.
       */
      slots: Array<number>;
    }
  | {
      action: "run_twice";
      /**
       * Whether the player agrees to run it twice.
       */
      agree: boolean;
    }
  | {
      action: "show";
      /**
       * The zero-based indexes of the cards to show, or `None` for all of them.
       */
      slots: Array<number> | null;
    }
  | { action: "muck" };

/**
 * A hand, ready to draw.
 */
export type DisplayedHand = {
  /**
   * The hand's number at its table, counted from 1.
   */
  number: number;
  /**
   * The number of the ledger page that records the hand.
   */
  page: number;
  /**
   * The button's seat.
   */
  button: number;
  /**
   * The players who were dealt in, in the order of `play.players`.
   */
  players: Array<Player>;
  /**
   * The cards and chips.
   */
  play: HandView;
  /**
   * How many times the deck was reshuffled during the hand.
   */
  redeals: number;
  /**
   * One sentence for each award, once the hand is over. It is for display only.
   */
  awards: Array<string>;
};

/**
 * The next action that a hand requires.
 */
export type Due =
  | { kind: "deal"; detail: Array<Deal> }
  | { kind: "bet"; detail: Choices }
  | {
      kind: "discard";
      detail: {
        /**
         * The index of the player who discards.
         */
        player: number;
      };
    }
  | { kind: "run_out" }
  | {
      kind: "show";
      detail: {
        /**
         * The index of the player who is next in showdown order.
         */
        player: number;
      };
    }
  | { kind: "over" };

/**
 * An operation that a player requests.
 */
export type EscrowOperation = { deposit: number } | "withdraw" | "bring" | "exit";

/**
 * The settings of an EVM escrow contract.
 */
export type EscrowSettings = {
  /**
   * The EIP-155 chain id.
   */
  chain_id: number;
  /**
   * Address of the escrow contract.
   */
  contract: Address;
  /**
   * Address of an ERC-20 token, or zero for the chain's native coin.
   */
  token: Address;
  /**
   * The value of one chip in the token's smallest unit. It is a string in JSON.
   */
  chip_size: string;
  /**
   * Number of blocks that must follow a deposit before it can buy chips.
   */
  depth: number;
  /**
   * Seconds without a checkpoint on the chain before an exit may start.
   */
  timeout: number;
  /**
   * Seconds in which a newer checkpoint cancels an exit.
   */
  window: number;
  /**
   * The rake, if any.
   */
  rake: Rake | null;
};

/**
 * One transaction of an [`EscrowOperation`].
 */
export type EscrowStep = {
  kind: StepKind;
  /**
   * Display text for `kind`.
   */
  words: string;
  transaction: Transaction;
  /**
   * The account's payout address. Persist it before sending, so that a deposit is never made
   * under an address that the client has lost.
   */
  payout: string;
  /**
   * Whether this transaction completes the operation. If not, query the account again once it is
   * mined.
   */
  last: boolean;
};

/**
 * The visibility of a dealt card.
 */
export type Face = "down" | "up";

/**
 * A player's result in a sit-and-go.
 */
export type Finish = {
  /**
   * Public key of the player.
   */
  id: Id;
  /**
   * The finishing place, from 1. Tied players share the best of their places.
   */
  place: number;
};

/**
 * A table's settings, all optional. Times are in seconds.
 */
export type Form = {
  /**
   * The game, as a name or a PHH code; several are played in rotation [default: holdem]
   */
  games: Array<Game>;
  /**
   * Hands of each game before the next [default: the number of seats]
   */
  hands_per_game: number | null;
  /**
   * The number of seats [default: 6]
   */
  seats: number | null;
  /**
   * The small and big blind, from which limit bets, stud antes and the bring-in follow [default:
   * 1/2]
   */
  blinds: Blinds | null;
  /**
   * What each player antes [default: 0]
   */
  ante: number | null;
  /**
   * Only the big blind antes, for the whole table; the ante is then one big blind unless it is
   * given
   */
  big_blind_ante: boolean;
  /**
   * The usual buy-in, or a sit-and-go's starting stack [default: 100 big blinds]
   */
  stack: number | null;
  /**
   * The least buy-in [default: a fifth of the stack]
   */
  min_buy_in: number | null;
  /**
   * The largest buy-in [default: twice the stack]
   */
  max_buy_in: number | null;
  /**
   * How the cards are dealt [default: sealed]
   */
  deal: DealMode | null;
  /**
   * Seconds for each turn [default: 30]
   */
  clock: number | null;
  /**
   * Seconds in each player's time bank [default: as the clock]
   */
  bank: number | null;
  /**
   * Seconds to reconnect once the clock and the bank are gone [default: 60]
   */
  grace: number | null;
  /**
   * Seconds between hands [default: 4]
   */
  pause: number | null;
  /**
   * Seconds that a player may sit out before being cashed out [default: 900]
   */
  absence: number | null;
  /**
   * Newcomers wait for the owner's approval
   */
  approve: boolean;
  /**
   * The player under the gun may straddle
   */
  straddle: boolean;
  /**
   * All-in players may agree to run it twice
   */
  run_it_twice: boolean;
  /**
   * Play a sit-and-go with this entry fee, in place of a cash game
   */
  sit_and_go: number | null;
  /**
   * A sit-and-go's blinds, level by level [default: doubling every second level]
   */
  levels: Array<Blinds>;
  /**
   * Hands in a level [default: 10]
   */
  level_hands: number | null;
  /**
   * Seconds in a level, in place of a number of hands
   */
  level_time: number | null;
  /**
   * The shares of the prizes, from first place down [default: 100, or 65,35 from five seats, or
   * 50,30,20 from seven]
   */
  payouts: Array<number>;
};

/**
 * One step of a replay.
 */
export type Frame = {
  /**
   * The description of the step.
   */
  caption: TextLine;
  /**
   * The state of the hand after the step.
   */
  play: HandView;
};

/**
 * A variant with a betting limit. It is serialized as its code, and parsed from its code or a
 * name.
 */
export type Game = string;

/**
 * The names and seat limits of a game.
 */
export type GameInfo = {
  code: Game;
  /**
   * The full name, such as "Fixed-limit seven-card stud".
   */
  name: string;
  /**
   * The first part of `name`, such as "Fixed-limit".
   */
  limit_name: string;
  /**
   * The rest of `name`, such as "seven-card stud".
   */
  variant_name: string;
  max_sealed_seats: number;
  max_referee_seats: number;
  is_stud: boolean;
};

/**
 * The rules of play that a table's configuration fixes.
 */
export type GameSettings = {
  /**
   * The games, played in rotation.
   */
  games: Array<Game>;
  /**
   * Number of hands of one game before the next game.
   */
  hands_per_game: number;
  /**
   * Number of seats.
   */
  seats: number;
  /**
   * The initial stakes.
   */
  stakes: Stakes;
  /**
   * The buy-in of a seat request that specifies none.
   */
  stack: number;
  /**
   * The minimum buy-in for a player without chips.
   */
  min_buy_in: number;
  /**
   * The maximum stack that a buy-in or a top-up may produce.
   */
  max_buy_in: number;
  /**
   * How the cards are dealt.
   */
  deal: DealMode;
  /**
   * The address of the EVM contract at which a referee records each deal, if it does.
   */
  anchor: string | null;
  /**
   * The time limits.
   */
  clocks: Timeouts;
  /**
   * Whether a new player needs the owner's approval.
   */
  approve: boolean;
  /**
   * Whether the player under the gun may straddle.
   */
  straddle: boolean;
  /**
   * Whether all-in players may agree to run it twice.
   */
  run_it_twice: boolean;
  /**
   * The levels and prizes, if this is a sit-and-go.
   */
  tournament: Tournament | null;
  /**
   * The external cashiers, or `None` if the host alone tracks the balances.
   */
  cashiers: Cashiers | null;
};

/**
 * A part of a pot.
 */
export type Half = "whole" | "high" | "low";

/**
 * The fields of a [`HandSummary`] that release 0.1.0 stored only as sentences.
 */
export type HandDetails = {
  /**
   * Who won each pot, and with which cards.
   */
  award_lines: Array<TextLine>;
  /**
   * The checks that the hand passed.
   */
  check_counts: Array<CheckCount>;
};

/**
 * A finished hand. Browsers store its JSON, so a serialized field keeps its name and type.
 */
export type HandSummary = {
  /**
   * When the hand began, by the host's clock.
   */
  time: number;
  /**
   * The number of seats at the table.
   */
  seats: number;
  /**
   * Each player's change of stack, in the order of `players`.
   */
  nets: Array<number>;
  /**
   * The hand in PHH format.
   */
  phh: string;
  /**
   * The hand in PokerStars format.
   */
  pokerstars: string;
  /**
   * The input of a replay.
   */
  script: ReplayData;
  /**
   * The hand's number at its table, counted from 1.
   */
  number: number;
  /**
   * The number of the ledger page that records the hand.
   */
  page: number;
  /**
   * The button's seat.
   */
  button: number;
  /**
   * The players who were dealt in, in the order of `play.players`.
   */
  players: Array<Player>;
  /**
   * The cards and chips.
   */
  play: HandView;
  /**
   * How many times the deck was reshuffled during the hand.
   */
  redeals: number;
  /**
   * One sentence for each award, once the hand is over. It is for display only.
   */
  awards: Array<string>;
  /**
   * Who won each pot, and with which cards.
   */
  award_lines: Array<TextLine>;
  /**
   * The checks that the hand passed.
   */
  check_counts: Array<CheckCount>;
};

/**
 * The state of a hand as one viewer may see it.
 */
export type HandView = {
  /**
   * The code of the game being played.
   */
  game: Game;
  /**
   * The name of the current street, such as "flop" or "fourth street".
   */
  street: string;
  /**
   * The board, or the first of two. In stud, the shared card if there is one.
   */
  board: Array<Card>;
  /**
   * The whole second board, if the hand is run twice.
   */
  second_board: Array<Card> | null;
  /**
   * The total of all pots and current bets.
   */
  pot: number;
  /**
   * The main pot and side pots, excluding this street's bets.
   */
  pots: Array<SidePot>;
  /**
   * The players, from the button's left.
   */
  players: Array<PlayerView>;
  /**
   * The next action that the hand requires.
   */
  due: Due;
  /**
   * The result, once the hand has ended.
   */
  outcome: Outcome | null;
};

/**
 * A SHA-256 hash. A table id is the hash of the table's configuration.
 */
export type Hash = string;

/**
 * A player's best hand: the cards that play, and its name.
 */
export type Holding = {
  /**
   * The best five cards (fewer in badugi, or before five are dealt), most significant first.
   */
  cards: Array<Card>;
  /**
   * The name of the hand, such as "kings and fours, ace kicker".
   */
  name: string;
};

/**
 * A card in a player's hand.
 */
export type HoleCard = {
  /**
   * The card, if it is known.
   */
  card: Card | null;
  /**
   * Whether the card was dealt face up or face down.
   */
  face: Face;
  /**
   * Whether its owner has shown it.
   */
  shown: boolean;
};

/**
 * The response to `GET /api/host`.
 */
export type HostInfo = {
  /**
   * The host's identity, which a [`CreateTableRequest`](crate::CreateTableRequest) must name.
   */
  id: Id;
  /**
   * The host's format version.
   */
  version: number;
  /**
   * Whether anyone may open a table, and not only the operator.
   */
  open: boolean;
  /**
   * The address that links should carry, if the host knows one that others can reach.
   */
  public_url: string | null;
};

/**
 * The public key of a host, a player or a cashier.
 */
export type Id = string;

/**
 * The kind of player, as the player declares it.
 */
export type Kind = "person" | "bot" | "house_bot";

/**
 * The duration of each level.
 */
export type LevelLength = { hands: number } | { seconds: number };

/**
 * The progress of a sit-and-go.
 */
export type LevelView = {
  /**
   * The current blind level, counted from 1.
   */
  number: number;
  /**
   * The next level's stakes, if there is one.
   */
  next: Stakes | null;
  /**
   * When the first hand began, by the host's clock.
   */
  started: number | null;
  /**
   * The eliminated players and their places.
   */
  finishes: Array<Finish>;
};

/**
 * A verified advertisement, in the form that a lobby displays.
 */
export type Listing = {
  /**
   * The directory section.
   */
  section: Section;
  /**
   * The dealer's or cashier's key, or the table's id.
   */
  id: Hash;
  /**
   * The name that its author gave it.
   */
  name: string;
  /**
   * The dealer's or cashier's address, or the table's link. It is always `http` or `https`.
   */
  url: string;
  /**
   * The expiry time.
   */
  expires: number;
  /**
   * A one-line description of a table's games, initial stakes and seat count.
   */
  summary: string | null;
  /**
   * The warning that every view of the table must display, if any.
   */
  warning: string | null;
  /**
   * A table's settings.
   */
  terms: GameSettings | null;
};

/**
 * The kind of an applied action, which distinguishes a check from a call and a bet from a raise.
 */
export type Move =
  | "deal"
  | "bring_in"
  | "fold"
  | "check"
  | "call"
  | "bet"
  | "complete"
  | "raise"
  | "stand_pat"
  | "discard"
  | "show"
  | "muck"
  | "forfeit"
  | "redeal"
  | "run_twice";

/**
 * Where the web client shows a notice, besides its log.
 */
export type NoticeLevel = "log" | "transient" | "warning";

/**
 * The result of a finished hand.
 */
export type Outcome = {
  /**
   * Each player's chips after the hand.
   */
  stacks: Array<number>;
  /**
   * The unmatched bets and antes that were returned.
   */
  returned: Array<Returned>;
  /**
   * The main pot, then the side pots. A pot that was contested on two boards appears once for
   * each board.
   */
  pots: Array<Pot>;
  /**
   * Whether hands were compared.
   */
  showdown: boolean;
};

/**
 * A command by the table's owner.
 */
export type OwnerCommand =
  | {
      type: "approve";
      /**
       * The player to approve.
       */
      player: Id;
    }
  | {
      type: "remove";
      /**
       * The player to remove.
       */
      player: Id;
    }
  | { type: "pause" }
  | { type: "resume" }
  | {
      type: "stakes";
      /**
       * The stakes from the next hand on.
       */
      stakes: Stakes;
    }
  | {
      type: "correct";
      /**
       * The player whose stack is set.
       */
      player: Id;
      /**
       * The new stack.
       */
      stack: number;
    }
  | {
      type: "hand_over";
      /**
       * The new owner, who must have an account.
       */
      player: Id;
    }
  | { type: "start" }
  | { type: "close" };

/**
 * A bit set of parties: bit `n` is the party with index `n`.
 */
export type Parties = Array<number>;

/**
 * A player who awaits the owner's approval.
 */
export type PendingPlayer = {
  /**
   * Public key of the player.
   */
  id: Id;
  /**
   * The player's display name.
   */
  name: string;
  /**
   * Whether the player is a person or a program.
   */
  kind: Kind;
  /**
   * Index of the requested seat, or `None` for any.
   */
  seat: number | null;
  /**
   * The chips to buy, or `None` for the table's default stack.
   */
  buy_in: number | null;
};

/**
 * A player who was dealt in.
 */
export type Player = {
  /**
   * The player's public key.
   */
  id: Id;
  /**
   * The player's display name.
   */
  name: string;
  /**
   * Whether a person or a program plays the seat.
   */
  kind: Kind;
  /**
   * The zero-based seat index.
   */
  seat: number;
};

/**
 * One player in a [`HandView`].
 */
export type PlayerView = {
  /**
   * The chips behind.
   */
  stack: number;
  /**
   * The bet on this street.
   */
  bet: number;
  /**
   * Whether the player is active, all-in or out of the hand.
   */
  status: Status;
  /**
   * The player's cards.
   */
  hole: Array<HoleCard>;
  /**
   * The name of the player's best hand, if the player is live and the viewer can see all the
   * cards.
   */
  holding: string | null;
  /**
   * The player's last move on this street, or the fold that ended the player's hand.
   */
  last_action: ActionEffect | null;
};

/**
 * An awarded pot, or one board's half of it.
 */
export type Pot = {
  /**
   * 0 for the main pot, 1 for the first side pot, and so on.
   */
  index: number;
  /**
   * 1 for the half that the second board decided, or else 0.
   */
  run: number;
  /**
   * The chips in this pot or half.
   */
  amount: number;
  /**
   * The indices of the eligible live players, or if there are none, of the eligible players who
   * left last.
   */
  contenders: Array<number>;
  /**
   * The winners and their amounts.
   */
  awards: Array<Award>;
};

/**
 * The legal range of a bet or raise, as the player's total for the street.
 */
export type Raise = {
  /**
   * The minimum total, inclusive.
   */
  min: number;
  /**
   * The maximum total, inclusive.
   */
  max: number;
};

/**
 * A share of each hand's net winnings.
 */
export type Rake = {
  /**
   * The share, in hundredths of a percent.
   */
  basis_points: number;
  /**
   * The maximum rake of one hand.
   */
  cap: number;
  /**
   * The address that receives the rake when the table closes.
   */
  to: Address;
};

/**
 * The destination of dealt cards.
 */
export type Receiver = { player: number } | "board";

/**
 * The player names, the setup and the actions of a hand.
 */
export type ReplayData = unknown;

/**
 * The result of an audit.
 */
export type Report = {
  /**
   * The most severe verdict of any finding.
   */
  verdict: Verdict;
  /**
   * The table id, if the header is valid.
   */
  table: Hash | null;
  /**
   * The table's deal mode, if the header is valid.
   */
  deal: DealMode | null;
  /**
   * Number of hands that passed every check.
   */
  hands: number;
  /**
   * The number of the first such hand.
   */
  first_hand: number | null;
  /**
   * The number of the last such hand. The verdict covers no later hand.
   */
  last_hand: number | null;
  /**
   * Number of re-deals in those hands.
   */
  redeals: number;
  /**
   * Head of the hash chain after the last valid page.
   */
  head: Hash;
  /**
   * The defects found, in order.
   */
  findings: Array<Violation>;
  /**
   * The properties that this file cannot prove.
   */
  unchecked: Array<string>;
};

/**
 * A request to change stacks or seats. It takes effect only between hands.
 */
export type Request =
  | ({ type: "sit" } & SeatRequest)
  | {
      type: "top_up";
      /**
       * The number of chips to buy.
       */
      chips: number;
    }
  | { type: "leave" }
  | { type: "sit_out" }
  | { type: "sit_in" }
  | {
      type: "straddle";
      /**
       * Whether to straddle.
       */
      on: boolean;
    }
  | {
      type: "order";
      /**
       * The command to apply.
       */
      order: OwnerCommand;
    }
  | {
      type: "payout";
      /**
       * The payout address.
       */
      address: Address;
    }
  | {
      type: "refund";
      /**
       * The number of chips to refund.
       */
      chips: number;
    };

/**
 * Unmatched chips that were returned to a player.
 */
export type Returned = {
  /**
   * The index of the player.
   */
  player: number;
  /**
   * The number of chips.
   */
  amount: number;
  /**
   * The number of actions applied before the return; 0 for part of an ante.
   */
  after: number;
};

/**
 * The argument of an EIP-1193 `request`.
 */
export type RpcRequest = {
  method: string;
  params: unknown[];
  /**
   * Whether the caller may respond with `null` if the wallet rejects the request.
   */
  optional: boolean;
};

/**
 * An output of a seat that the user interface handles.
 */
export type SeatEvent =
  | {
      type: "announcement";
      /**
       * The description of the event. It is never empty.
       */
      lines: Array<TextLine>;
      /**
       * Whether the event is the start of a hand.
       */
      starts_hand: boolean;
    }
  | {
      type: "chat";
      /**
       * The sender's public key.
       */
      author: Id;
      /**
       * The sender's name, or `None` for a spectator.
       */
      name: string | null;
      /**
       * The message, which is untrusted.
       */
      text: string;
    }
  | {
      type: "notice";
      /**
       * A sentence without a full stop.
       */
      text: string;
      /**
       * Where to show `text`.
       */
      level: NoticeLevel;
    }
  | { type: "connected" }
  | { type: "reconnect" }
  | {
      type: "dismissed";
      /**
       * The cause, for the user.
       */
      reason: string;
    };

/**
 * The parameters of a request for a seat.
 */
export type SeatRequest = {
  /**
   * The player's display name.
   */
  name: string;
  /**
   * Whether the player is a person or a program.
   */
  kind: Kind;
  /**
   * Index of the requested seat, or `None` for any.
   */
  seat: number | null;
  /**
   * The chips to buy, or `None` for the table's default stack.
   */
  buy_in: number | null;
};

/**
 * The occupant of a seat.
 */
export type SeatView = {
  /**
   * The player's public key.
   */
  id: Id;
  /**
   * The display name, made distinct if it resembles another player's.
   */
  name: string;
  /**
   * Whether the player is a person or a bot.
   */
  kind: Kind;
  /**
   * The chips that the player has not bet.
   */
  stack: number;
  /**
   * Whether the player is excluded from new hands.
   */
  sitting_out: boolean;
  /**
   * Whether the player straddles when under the gun.
   */
  straddle: boolean;
  /**
   * The missed blinds that the player must post when next dealt in.
   */
  owes: number;
};

/**
 * The three lists of a directory.
 */
export type Section = "dealers" | "cashiers" | "tables";

/**
 * One part of a [`TextLine`]. A client styles it by its type, and never by its content.
 */
export type Segment =
  | { type: "text"; value: string }
  | { type: "player"; value: string }
  | { type: "chips"; value: number }
  | { type: "cards"; value: Array<Card> }
  | { type: "winning_cards"; value: Array<Card> };

/**
 * The results of a table as of its last finished hand.
 */
export type Settlement = {
  /**
   * One balance for each account, and one for any rake.
   */
  balances: Array<Balance>;
  /**
   * Payments that settle all balances. It is empty at a table with cashiers, where the losers
   * have paid already.
   */
  debts: Array<Debt>;
};

/**
 * The main pot or a side pot, before it is awarded.
 */
export type SidePot = {
  /**
   * The chips in the pot.
   */
  amount: number;
  /**
   * The indices of the players who can win the pot.
   */
  contenders: Array<number>;
};

/**
 * A table's stakes. The bet sizes of every game are derived from them, so that a table can rotate
 * games.
 */
export type Stakes = {
  /**
   * The small blind, which is at most the big blind.
   */
  small_blind: number;
  /**
   * The big blind, which is also the minimum bet, and the small bet of fixed-limit games.
   */
  big_blind: number;
  /**
   * Each player's ante, or with `big_blind_ante` the single ante that the big blind posts.
   */
  ante: number;
  /**
   * Whether only the big blind antes.
   */
  big_blind_ante: boolean;
};

/**
 * The amounts, in chips, and the available operations of an account.
 */
export type Statement = {
  payout: string;
  deposited: number;
  /**
   * Deposits that have not reached the configured confirmation depth.
   */
  ripening: number;
  /**
   * Confirmed deposits that can buy chips or be refunded.
   */
  unplayed: number;
  /**
   * The amount that [`EscrowOperation::Withdraw`] would pay.
   */
  due: number;
  withdrawn: number;
  stage: string;
  exiting: boolean;
  can_bring: boolean;
  can_exit: boolean;
  /**
   * Why no deposit can be made, if none can.
   */
  unplayable: string | null;
};

/**
 * A player's state in a hand.
 */
export type Status = "active" | "all_in" | "folded" | "mucked" | "forfeited";

/**
 * The responses that the table is waiting for. The host responds last in every step that includes
 * it.
 */
export type Step =
  | "lobby"
  | "keys"
  | "salt"
  | "receipt"
  | "shuffle"
  | "blind"
  | "tags"
  | "deal"
  | "bet"
  | "discard"
  | "vote"
  | "release"
  | "tabling"
  | "showdown"
  | "offer"
  | "unveil"
  | "done";

/**
 * The purpose of a [`Step`]'s transaction.
 */
export type StepKind =
  "open_vault" | "approve" | "deposit" | "release_funds" | "withdraw" | "submit_checkpoint" | "start_exit";

/**
 * A [`View`], with the derived values and the English that the web client draws.
 */
export type TableView = {
  /**
   * Why a deposit could not be played now. The caller of [`TableView::new`] sets it.
   */
  deposit_error: string | null;
  formatted_stakes: string;
  /**
   * Whether the open step prepares the deck.
   */
  is_preparing: boolean;
  bet_sizes: Array<BetSize>;
  /**
   * Who won `hand`, once it is over.
   */
  award_lines: Array<TextLine>;
  /**
   * The checks of the hand in progress.
   */
  check_counts: Array<CheckCount>;
  host: Id;
  /**
   * Indexes into `terms.cashiers.members`.
   */
  connected_cashiers: Array<number>;
  account: AccountView;
  consent_message: string | null;
  cashier_shortfall_message: string | null;
  /**
   * The table's id.
   */
  table: Hash;
  /**
   * The settings with which the table was created.
   */
  terms: GameSettings;
  /**
   * The warning for the table's deal mode, which every view of it must show.
   */
  warning: string | null;
  /**
   * This client's identity.
   */
  you: Id;
  /**
   * The index of this client's seat, or `None` for a spectator.
   */
  your_seat: number | null;
  /**
   * The identity that may submit owner commands.
   */
  owner: Id;
  /**
   * Whether the client is connected and has caught up with the host's log.
   */
  connected: boolean;
  /**
   * Whether the owner has paused the table.
   */
  paused: boolean;
  /**
   * Whether enough seats are ready for another hand, and nothing forbids one.
   */
  can_deal: boolean;
  /**
   * Whether the table has closed permanently.
   */
  closed: boolean;
  /**
   * The number of finished hands.
   */
  hands: number;
  /**
   * The game of the hand in progress or the next.
   */
  game: Game;
  /**
   * The stakes of the hand in progress or the next.
   */
  stakes: Stakes;
  /**
   * The progress of a sit-and-go, once it has started.
   */
  level: LevelView | null;
  /**
   * The occupant of each seat, by seat index.
   */
  seats: Array<SeatView | null>;
  /**
   * The players who are waiting for the owner's approval.
   */
  applicants: Array<PendingPlayer>;
  /**
   * The protocol step that the table is waiting for.
   */
  step: Step;
  /**
   * The seats that have not responded to `step`.
   */
  waiting_for: Parties;
  /**
   * The time that those seats have left.
   */
  countdown: Countdown;
  /**
   * Whether the deck is being reshuffled during a hand.
   */
  redealing: boolean;
  /**
   * The hand in progress once it has cards, and until then the last one.
   */
  hand: DisplayedHand | null;
  /**
   * The id of this client's turn, if it has one, for [`Seat::submit_decision`].
   */
  turn: Hash | null;
  /**
   * The decision that `turn` requires.
   */
  ask: Ask | null;
  /**
   * This client's requests that have not taken effect yet.
   */
  pending: Array<Request>;
  /**
   * What the user must accept, through [`Seat::accept_consent`], before being dealt in again.
   */
  consent: Consent | null;
  /**
   * Set while this client has a seat, and reaches too few cashiers to be dealt in.
   */
  cashier_shortfall: CashierShortfall | null;
  /**
   * The URLs of the cashiers whose signatures the table is waiting for. It is briefly non-empty
   * at the start of every page.
   */
  missing_cashiers: Array<string>;
  /**
   * The balances and debts as of the last finished hand.
   */
  sheet: Settlement;
};

/**
 * A sentence for a player. [`Display`](fmt::Display) writes it as plain text.
 */
export type TextLine = Array<Segment>;

/**
 * Why a timeout may be false. A network fault looks the same, so this is not proof.
 */
export type TimeoutCause =
  | { type: "response_ignored" }
  | { type: "step_not_received" }
  | {
      type: "early";
      /**
       * How long the seat saw the step open.
       */
      elapsed: number;
      /**
       * The least time that the step should have been open.
       */
      limit: number;
    };

/**
 * A table's time limits, in milliseconds.
 */
export type Timeouts = {
  /**
   * The time that a seat has for each step.
   */
  turn: number;
  /**
   * A seat's time bank, which is used after `turn` expires.
   */
  bank: number;
  /**
   * The time to reconnect after `bank` expires too.
   */
  grace: number;
  /**
   * The delay between the end of a hand and the first cards of the next.
   */
  pause: number;
  /**
   * How long a seat may sit out, or have no chips, before it is cashed out.
   */
  absence: number;
};

/**
 * The settings of a sit-and-go.
 */
export type Tournament = {
  /**
   * The chips that each player pays into the prize pool.
   */
  buy_in: number;
  /**
   * The tournament chips with which each player starts.
   */
  starting_stack: number;
  /**
   * The stakes of each level. The last level lasts until the end.
   */
  levels: Array<Stakes>;
  /**
   * The duration of each level.
   */
  level_length: LevelLength;
  /**
   * The shares of the pool, from first place down, in any unit: `[65, 35]`, or `[2, 1]`.
   */
  payouts: Array<number>;
};

/**
 * The parameter of `eth_sendTransaction`.
 */
export type Transaction = {
  from: string;
  /**
   * Lets a wallet that has since switched chains reject the transaction.
   */
  chainId: string;
  /**
   * Address of the called contract.
   */
  to: string;
  /**
   * Amount of the native coin sent with the call, in wei.
   */
  value: string;
  /**
   * ABI-encoded selector and arguments.
   */
  data: string;
};

/**
 * One row of the disclosure.
 */
export type TrustRow =
  | {
      type: "text";
      /**
       * Display text.
       */
      text: string;
    }
  | {
      type: "cashier";
      /**
       * Abbreviated public key.
       */
      short_id: string;
      /**
       * The address that signs checkpoints.
       */
      address: string;
      /**
       * Base URL of the cashier's server.
       */
      url: string;
      /**
       * The cashier's other role at this table, if any.
       */
      role: CashierRole | null;
    };

/**
 * The result of an audit. Verdicts are ordered by severity, so the verdict on a whole is the `max`
 * of its parts.
 */
export type Verdict = "valid" | "incomplete" | "invalid";

/**
 * A failed check, with its author if a signature proves one.
 */
export type Violation = {
  /**
   * The number of the hand that was being played, or was next.
   */
  hand: number | null;
  /**
   * The identity that signed the invalid data. It is `None` for corruption that anyone could
   * have caused.
   */
  author: Id | null;
  /**
   * The display name of `author`, such as "Bob (seat 4)".
   */
  who: string | null;
  /**
   * The category of `kind`.
   */
  check: Check;
  /**
   * The text of `kind`.
   */
  message: string;
};
