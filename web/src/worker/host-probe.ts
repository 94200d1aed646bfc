// Checks that a host responds now. An idle socket can stay open long after its host has gone.
import { openWebSocket, RESPONSE_TIMEOUT } from "./socket";

/** Resolves once a new connection to the table's `socketUrl` receives the host's first message. */
export async function probeHost(socketUrl: string): Promise<void> {
  const socket = openWebSocket(socketUrl);
  const timeout = AbortSignal.timeout(RESPONSE_TIMEOUT);
  const hasResponded = await new Promise<boolean>((resolve) => {
    socket.onmessage = () => resolve(true);
    socket.onclose = timeout.onabort = () => resolve(false);
  });
  socket.close();
  if (!hasResponded) throw new Error("the host does not respond, so no deposit was sent. Try again when it is back");
}
