// A WebSocket that reconnects by itself. The connections to the host and to the cashiers both use it.
import type { Bytes } from "../core/messages";

/** Milliseconds without a message after which a connection counts as dead. A browser does not expose pings. */
const IDLE_TIMEOUT = 45_000;

/** Milliseconds within which a peer must answer a new connection or a request. */
export const RESPONSE_TIMEOUT = 10_000;

const BASE_BACKOFF = 50;
const MAX_BACKOFF = 2_000;

interface SocketOptions {
  /** Returns the HTTP or HTTPS URL of the socket. */
  getUrl(): string;
  onMessage(message: Bytes): void;
  /** Called after a connection or an attempt has ended, and the next attempt has been scheduled. */
  onDisconnect(): void;
  /** Called if the browser refuses the URL. No further attempt is scheduled. */
  onRefused?(error: unknown): void;
  /** While this returns true, a timeout restarts instead of ending the connection. */
  isSilenceExpected?(): boolean;
  /** A connection that lasts longer than this many milliseconds resets the backoff. */
  stableDuration?: number;
}

export function openWebSocket(httpUrl: string): WebSocket {
  return new WebSocket(httpUrl.replace(/^http/, "ws"));
}

export class ReconnectingSocket {
  private socket?: WebSocket;
  private failureCount = 0;
  private isClosed = false;
  /** The timeout of the current connection, or the delay before the next one. */
  private timer?: number;

  constructor(private readonly options: SocketOptions) {}

  connect(): void {
    const { getUrl, onMessage, onRefused, stableDuration = Infinity } = this.options;
    if (this.isClosed) return;
    try {
      this.socket = openWebSocket(getUrl());
    } catch (error) {
      return onRefused?.(error);
    }
    const startTime = performance.now();
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      this.startTimeout(IDLE_TIMEOUT);
      onMessage(new Uint8Array(data));
    };
    this.socket.onclose = () => {
      this.failureCount = performance.now() - startTime > stableDuration ? 0 : this.failureCount + 1;
      this.reconnect(this.getBackoff());
    };
    this.startTimeout(RESPONSE_TIMEOUT);
  }

  /** Ends the current connection, and connects again after `delay` milliseconds. */
  reconnect(delay = 0): void {
    if (this.isClosed) return;
    this.disconnect();
    this.timer = setTimeout(() => this.connect(), delay);
    this.options.onDisconnect();
  }

  /** Counts the current connection as failed, and reconnects after the backoff. */
  reportFailure(): void {
    this.failureCount++;
    this.reconnect(this.getBackoff());
  }

  resetBackoff(): void {
    this.failureCount = 0;
  }

  /** Ends the current connection permanently. */
  close(): void {
    this.isClosed = true;
    this.disconnect();
  }

  /**
   * Returns a function that sends `message` on the current connection. It drops `message` if that connection has ended
   * by then, because a message is valid only on the connection for which the seat created it.
   */
  prepareSend(message: Bytes, { expectsResponse = false } = {}): () => void {
    const { socket } = this;
    return () => {
      if (socket?.readyState !== WebSocket.OPEN) return;
      socket.send(message);
      if (expectsResponse) this.startTimeout(RESPONSE_TIMEOUT);
    };
  }

  private getBackoff(): number {
    return Math.min(BASE_BACKOFF * 2 ** this.failureCount, MAX_BACKOFF);
  }

  private startTimeout(timeout: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.options.isSilenceExpected?.()) this.startTimeout(timeout);
      else this.reconnect();
    }, timeout);
  }

  private disconnect(): void {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    this.socket = undefined;
  }
}
