// The home screen, where a user creates a table or finds one.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../components/dialog";
import { Field, Form, useAsyncTask } from "../components/form";
import { Identity } from "../components/identity";
import { Layout, Warning } from "../components/layout";
import { useSettings } from "../components/settings";
import { baseUrl, createTable, fetchHostInfo, fetchListings, formatLink } from "../core/host";
import { parseLink } from "../core/link";
import type { TableOptions } from "../core/messages";
import type { HostInfo, Listing } from "../core/types";
import { storeJoinOptions } from "../table/join-options";
import { NewTable } from "./new-table";

/** The number of house bots that "Play against bots" seats. */
const BOT_COUNT = 5;

export function Home(): JSX.Element {
  const { operator, recent } = useSettings();
  // `null` on a static file server, which is not a host.
  const [info, setInfo] = useState<HostInfo | null>();
  const [listings, setListings] = useState<Listing[]>([]);
  const [dialog, setDialog] = useState<"new" | "identity">();
  const { isBusy, error, runTask } = useAsyncTask();
  useEffect(() => {
    fetchHostInfo(baseUrl).then(setInfo, () => setInfo(null));
  }, []);
  useEffect(() => {
    if (info) fetchListings(baseUrl).then(setListings, () => setListings([]));
  }, [info]);

  const createAndJoinTable = async (host: HostInfo, options: TableOptions, bots: number): Promise<void> => {
    const link = await createTable(host, options, operator);
    storeJoinOptions(link.table, { bots });
    location.assign(formatLink(link));
  };
  const joinTable = async ({ link: text = "" }: Record<string, string>): Promise<void> => {
    const link = parseLink(text);
    if (!link) throw new Error("a table's link starts with http and ends in /t/ and 64 letters and digits");
    // A host's content security policy allows only that host, so the browser must load the client from the link's host.
    location.assign(info ? formatLink(link) : `#table=${formatLink(link)}`);
  };

  return (
    <Layout>
      <h1 class="tagline">Poker that you don't have to trust</h1>
      <p class="lead">
        Every player shuffles the deck, and your own browser checks every card. Nobody can see or choose yours, not even
        the host.
      </p>
      {info && (info.open || operator) ? (
        <div class="pair big">
          <button class="primary" onClick={() => setDialog("new")}>
            New table
          </button>
          <button
            disabled={isBusy}
            onClick={() => runTask(() => createAndJoinTable(info, { seats: BOT_COUNT + 1 }, BOT_COUNT))}
          >
            Play against bots
          </button>
        </div>
      ) : (
        info && (
          <p class="note">
            Ask the host for a table's link. If you are the host, open the operator's link that{" "}
            <code>cutcard serve</code> printed.
          </p>
        )
      )}
      {error}
      <Form class="inline" submitLabel="Join" isSecondary onSubmit={joinTable}>
        <Field label="Have a table's link?" name="link" type="url" placeholder="https://…/t/…" required />
      </Form>
      {listings.length > 0 && <h3>Public tables</h3>}
      {listings.map(({ id, name, url, summary, warning }) => (
        <a key={id} class="tile" href={url}>
          <b>
            <bdi>{name}</bdi>
          </b>
          <span class="muted">{summary}</span>
          <small class="muted">{url.split("/")[2]}</small>
          <Warning message={warning} />
        </a>
      ))}
      {recent.length > 0 && <h3>Your tables</h3>}
      {recent.map(({ url, title }) => (
        <a key={url} class="tile" href={url}>
          {title}
        </a>
      ))}
      <footer>
        <a href="#verify">Verify a ledger</a>
        <button class="link" onClick={() => setDialog("identity")}>
          Your identity
        </button>
      </footer>
      {dialog === "new" && info && (
        <Dialog title="New table" onClose={() => setDialog(undefined)}>
          <NewTable onOpen={(options, bots) => createAndJoinTable(info, options, bots)} />
        </Dialog>
      )}
      {dialog === "identity" && (
        <Dialog title="Your identity" onClose={() => setDialog(undefined)}>
          <Identity />
        </Dialog>
      )}
    </Layout>
  );
}
