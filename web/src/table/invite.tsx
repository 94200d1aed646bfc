// The link to share, and its QR code.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { encode } from "uqr";
import { CopyField } from "../components/sharing";
import { fetchHostInfo, formatLink, isLoopback } from "../core/host";
import { parseLink } from "../core/link";
import type { Link } from "../core/messages";
import type { PanelProps } from "./panel-props";

/** Returns a link that other devices can open: `null` if there is none, and `undefined` until the host responds. */
export function useSharedLink(link: Link): Link | null | undefined {
  const [sharedLink, setSharedLink] = useState<Link | null>();
  useEffect(() => {
    const selectLink = (publicUrl: string | null): void => {
      const links = [publicUrl ? parseLink(formatLink({ ...link, host: publicUrl })) : null, link];
      setSharedLink(links.find((candidate) => candidate && !isLoopback(candidate.host)) ?? null);
    };
    fetchHostInfo(link.host).then(
      (info) => selectLink(info.public_url),
      () => selectLink(null),
    );
  }, [link]);
  return sharedLink;
}

function QrCode({ text }: { text: string }): JSX.Element {
  const { size, data } = encode(text, { border: 3, ecc: "M" });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`}>
      <title>QR code of the link</title>
      <path d={squares.join("")} />
    </svg>
  );
}

export function Invite({ link }: PanelProps): JSX.Element {
  const sharedLink = useSharedLink(link);
  if (sharedLink === undefined) return <p class="muted">Asking the host for its address…</p>;
  if (sharedLink) {
    return (
      <>
        <QrCode text={formatLink(sharedLink)} />
        <CopyField label="The table's link" text={formatLink(sharedLink)} />
        <p class="muted">Whoever has the link can watch and ask for a seat. They need no account.</p>
      </>
    );
  }
  return (
    <>
      <p>
        Only this computer can reach the table, so there is no link to share yet. Stop the host, and start it again:
      </p>
      <h3>For friends on the same Wi-Fi</h3>
      <pre>cutcard serve --lan</pre>
      <h3>For friends elsewhere, through a tunnel or proxy</h3>
      <pre>cutcard serve --public-url https://…</pre>
      <p class="muted">This table and your seat will still be here, and this box will show the link.</p>
    </>
  );
}
