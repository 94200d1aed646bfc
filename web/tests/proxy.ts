// A TCP proxy in front of a host, with which a test interrupts one browser's connections.
import { once } from "node:events";
import { type AddressInfo, type Socket, connect, createServer } from "node:net";

export interface HostProxy {
  /** The table's link through the proxy. */
  link: string;
  /** Closes all connections, and refuses new ones. */
  disconnect(): void;
  /** Refuses new connections and leaves the open ones idle, as a host that has lost power does. */
  stall(): void;
  reconnect(): void;
}

export async function startProxy(link: string): Promise<HostProxy> {
  const url = new URL(link);
  const hostPort = Number(url.port);
  const sockets: Socket[] = [];
  let isAccepting = true;
  const server = createServer((client) => {
    if (!isAccepting) return client.destroy();
    const upstream = connect(hostPort, "127.0.0.1");
    for (const socket of [client, upstream])
      sockets.push(socket.unref().on("error", () => [client, upstream].forEach((each) => each.destroy())));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  url.port = String((server.address() as AddressInfo).port);
  const reset = (accepts: boolean): void => {
    isAccepting = accepts;
    sockets.splice(0).forEach((socket) => socket.destroy());
  };
  return {
    link: url.href,
    disconnect: () => reset(false),
    stall() {
      isAccepting = false;
      sockets.forEach((socket) => socket.unpipe());
    },
    reconnect: () => reset(true),
  };
}
