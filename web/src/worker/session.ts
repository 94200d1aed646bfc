// Connects a seat to the host, the cashiers and the store. It writes each change before it sends any message.
import * as core from "glue";
import { type AccountData, type Bytes, getErrorMessage, type Link, type WorkerEvent } from "../core/messages";
import type { AccountView } from "../core/types";
import { buildCashierUrl, fetchCashierResponses } from "./cashier";
import { probeHost } from "./host-probe";
import { ReconnectingSocket, RESPONSE_TIMEOUT } from "./socket";
import { appendNamePins, readNamePins, SeatStore, type StoreChange, TakenOverError } from "./store";

/** Milliseconds for which verified entries may stay unwritten when there is nothing to send. */
const MAX_FLUSH_DELAY = 2_000;

/** The least milliseconds between two table views, which limits rendering during a deal or a catch-up. */
const MIN_VIEW_INTERVAL = 50;

/** How often the seat is given the time, so that it can distinguish a suspended tab from a dishonest host. */
const HEARTBEAT_INTERVAL = 1_000;

/** A change of the device's clock does not affect this time, so it cannot expire a turn. */
const getMonotonicTime = (): number => performance.timeOrigin + performance.now();

function createSeatRecords(stored: Bytes[]): core.SeatRecords {
  const records = new core.SeatRecords();
  stored.forEach((record) => records.push(record));
  return records;
}

export class Session {
  private readonly hostSocket: ReconnectingSocket;
  private cashierSockets: ReconnectingSocket[] = [];
  private isStopped = false;
  private hasWakeup = false;
  private lastViewTime = 0;
  private pendingEvents: WorkerEvent[] = [];
  private pendingChanges: StoreChange[] = [];
  /** Settles once every flushed change is written, and the messages that waited for it are sent. */
  private writeQueue = Promise.resolve();
  private timers: { wakeup?: number; flush?: number; view?: number; heartbeat?: number } = {};

  private constructor(
    private readonly link: Link,
    readonly seat: core.Seat,
    readonly store: SeatStore,
    private readonly emitEvents: (events: WorkerEvent[]) => void,
  ) {
    this.hostSocket = new ReconnectingSocket({
      getUrl: () => this.getHostSocketUrl(),
      onMessage: (message) => this.updateSeat(() => seat.handleHostMessage(message, getMonotonicTime())),
      onDisconnect: () => {
        this.pendingEvents.push({ type: "reconnect" });
        this.updateSeat(() => seat.handleHostDisconnect());
      },
      onRefused: (error) => this.dismissSeat(getErrorMessage(error)),
      // The host has nothing to send while it waits for this player's decision.
      isSilenceExpected: () => this.hasWakeup,
    });
  }

  static async joinTable(link: Link, secret: string, emitEvents: (events: WorkerEvent[]) => void): Promise<Session> {
    const { store, records } = await SeatStore.claimSeat(link.table, core.deriveId(secret));
    const payout = await store.readPayout();
    const namePins = await readNamePins();
    const seat = new core.Seat(secret, link.table, createSeatRecords(records), getMonotonicTime(), Date.now());
    seat.loadNamePins(namePins);
    const session = new Session(link, seat, store, emitEvents);
    session.timers.heartbeat = setInterval(
      () => seat.recordWallClock(getMonotonicTime(), Date.now()),
      HEARTBEAT_INTERVAL,
    );
    session.updateSeat(() => payout && seat.setPayout(payout));
    session.hostSocket.connect();
    return session;
  }

  /** Applies `update` to the seat, and then handles all of the seat's outputs. */
  updateSeat(update: (seat: core.Seat) => void, { flushNow = false } = {}): void {
    if (this.isStopped) throw new Error("this tab no longer plays the table");
    this.seat.recordWallClock(getMonotonicTime(), Date.now());
    update(this.seat);
    const { events, sends } = this.drainOutputs();
    if (this.cashierSockets.length === 0) this.connectCashiers();
    const namePins = this.seat.takeNewNamePins();
    if (namePins.length > 0) this.writeQueue = this.writeQueue.then(() => appendNamePins(namePins));
    // What the player accepted or was warned of must survive an immediate reload.
    const isUrgent = flushNow || namePins.length > 0 || events.some(({ type }) => type === "notice");
    if (isUrgent || sends.length > 0) this.flushChanges(sends);
    else if (this.pendingChanges.length > 0)
      this.timers.flush ??= setTimeout(() => this.flushChanges(), MAX_FLUSH_DELAY);

    // The host socket queues the "reconnect" event itself, whatever the cause.
    this.pendingEvents.push(...events.filter(({ type }) => type !== "reconnect"));
    const viewDelay = Math.max(0, this.lastViewTime + MIN_VIEW_INTERVAL - getMonotonicTime());
    this.timers.view ??= setTimeout(() => this.emitView(), viewDelay);

    this.scheduleWakeup();
    for (const { type } of events) {
      if (type === "connected") this.hostSocket.resetBackoff();
      else if (type === "reconnect") this.hostSocket.reportFailure();
      else if (type === "dismissed" || type === "misbehavior") this.stopSession();
    }
  }

  /** Queues the seat's store changes, and returns its events and the sends that must wait for those changes. */
  private drainOutputs(): { events: WorkerEvent[]; sends: (() => void)[] } {
    const changes = this.pendingChanges;
    const events: WorkerEvent[] = [];
    const hostSends: (() => void)[] = [];
    const cashierSends: (() => void)[] = [];
    // Each `Bytes` is a view of WebAssembly memory that is valid only during the call, so it is copied.
    this.seat.drainOutputs(getMonotonicTime(), {
      appendRecord: (record: Bytes) => changes.push({ type: "append_record", bytes: record.slice() }),
      clearRecords: () => changes.push({ type: "clear_records" }),
      storePage: (page: number, frame: Bytes) => changes.push({ type: "page", page, bytes: frame.slice() }),
      storeCertificate: (certificate: Bytes) => changes.push({ type: "certificate", bytes: certificate.slice() }),
      storeHandSummary: (page: number, json: string) => {
        changes.push({ type: "hand_summary", page, json });
        events.push({ type: "hand", summary: JSON.parse(json) });
      },
      sendToHost: (message: Bytes) =>
        hostSends.push(this.hostSocket.prepareSend(message.slice(), { expectsResponse: true })),
      sendToCashier: (cashierIndex: number, message: Bytes) => {
        const socket = this.cashierSockets[cashierIndex];
        if (socket) cashierSends.push(socket.prepareSend(message.slice()));
      },
      emitEvent: (json: string) => events.push(JSON.parse(json)),
      reportMisbehavior: (message: string, local: Bytes, host: Bytes) => {
        const evidence = { message, localLedger: new Blob([local]), hostLedger: new Blob([host]) };
        events.push({ type: "misbehavior", evidence });
      },
    });
    return { events, sends: [...cashierSends, ...hostSends] };
  }

  private scheduleWakeup(): void {
    const wakeupTime = this.seat.getNextWakeup();
    this.hasWakeup = wakeupTime !== undefined;
    clearTimeout(this.timers.wakeup);
    if (wakeupTime === undefined) return;
    // `setTimeout` truncates its delay, and the seat ignores a wakeup that is early.
    this.timers.wakeup = setTimeout(() => this.updateSeat(() => {}), wakeupTime - getMonotonicTime() + 1);
  }

  private connectCashiers(): void {
    // These sockets outlive the session until its last messages are sent.
    const updateIfRunning = (update: (seat: core.Seat) => void): void => {
      if (!this.isStopped) this.updateSeat(update);
    };
    // If the browser refuses a URL, the table view shows that cashier as not connected.
    this.cashierSockets = this.seat.getCashierUrls().map(
      (url, index) =>
        new ReconnectingSocket({
          getUrl: () => buildCashierUrl(url, `/t/${this.link.table}/socket`),
          onMessage: (message) =>
            updateIfRunning((seat) => seat.handleCashierMessage(index, message, getMonotonicTime())),
          onDisconnect: () => updateIfRunning((seat) => seat.handleCashierDisconnect(index)),
          stableDuration: RESPONSE_TIMEOUT,
        }),
    );
    this.cashierSockets.forEach((socket) => socket.connect());
  }

  /** Emits the pending events, followed by the table view that results from them. */
  private emitView(): void {
    const json = this.seat.buildTableView(getMonotonicTime());
    this.lastViewTime = getMonotonicTime();
    this.timers.view = undefined;
    const events = this.pendingEvents.splice(0);
    if (json) events.push({ type: "view", json });
    this.emitEvents(events);
  }

  /** Writes the pending changes, and only then calls each of `sends`. */
  private flushChanges(sends: (() => void)[] = []): void {
    const changes = this.pendingChanges.splice(0);
    clearTimeout(this.timers.flush);
    this.timers.flush = undefined;
    // A rejection stays in the queue, so nothing that is signed after a lost write is ever sent.
    this.writeQueue = this.writeQueue.then(async () => {
      await this.store.writeChanges(changes);
      sends.forEach((send) => send());
    });
    this.writeQueue.catch((error: unknown) => {
      if (this.isStopped) return;
      if (error instanceof TakenOverError) this.dismissSeat("this seat is now played from another tab");
      else this.dismissSeat(`this browser cannot store the hand: ${getErrorMessage(error)}`);
    });
  }

  private getHostSocketUrl(): string {
    return `${this.link.host}/t/${this.link.table}/socket`;
  }

  reconnectAll(): void {
    this.hostSocket.reconnect();
    if (!this.isStopped) this.cashierSockets.forEach((socket) => socket.reconnect());
  }

  private dismissSeat(reason: string): void {
    this.stopSession();
    this.emitEvents([{ type: "dismissed", reason }]);
  }

  private stopSession(): void {
    this.isStopped = true;
    this.hostSocket.close();
    clearTimeout(this.timers.wakeup);
    clearInterval(this.timers.heartbeat);
    if (this.pendingChanges.length > 0) this.flushChanges();
    // The queued messages that report a host's misbehavior stop the cashiers from timing this player out.
    void this.writeQueue.catch(() => {}).then(() => this.cashierSockets.forEach((socket) => socket.close()));
  }

  async storePayout(address: string): Promise<void> {
    await this.store.writePayout(address);
    this.seat.setPayout(address);
    this.emitView();
  }

  async checkDeposit(): Promise<void> {
    await probeHost(this.getHostSocketUrl());
    this.updateSeat((seat) => seat.checkDeposit());
  }

  /** It needs no host, and works after the session has stopped. */
  async fetchAccountData(): Promise<AccountData> {
    const cashierResponses = await Promise.all(
      this.seat.getCashierUrls().map((url) => fetchCashierResponses(url, this.link.table)),
    );
    const storedCertificate = await this.store.readCertificate();
    const account: AccountView = JSON.parse(this.seat.buildAccountView());
    const certificates = [this.seat.encodeCertificate() as Bytes, ...(storedCertificate ? [storedCertificate] : [])];
    return { ...account, certificates, cashierResponses };
  }

  /** Returns the player's own ledger, from the page on which this browser joined to its last verified entry. */
  async exportOwnLedger(): Promise<Blob> {
    this.flushChanges();
    // After a failed write, the export still contains all that was written before it.
    await this.writeQueue.catch(() => {});
    const { records, pages, firstPage } = await this.store.readSnapshot();
    const seatRecords = createSeatRecords(records);
    const start = seatRecords.encodeLedgerEnd(0, firstPage) as Bytes;
    const end = seatRecords.encodeLedgerEnd(1, firstPage) as Bytes;
    seatRecords.free();
    return new Blob([start, ...pages, end]);
  }
}
