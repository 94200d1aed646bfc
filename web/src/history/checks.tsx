import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { CatalogContext } from "../components/catalog";
import { formatCount } from "../components/format";
import { Icon } from "../components/icon";
import type { CheckCount } from "../core/types";

/** Lists the checks that a hand has passed, and what each kind proves. */
export function Checks({ counts, redealCount }: { counts: CheckCount[]; redealCount: number }): JSX.Element {
  const descriptions = useContext(CatalogContext).checks;
  return (
    <>
      <ul class="checks">
        {counts.map(({ kind, count }) => {
          const description = descriptions.find((candidate) => candidate.kind === kind);
          return (
            <li key={kind}>
              <Icon name="checked" />
              <span>
                <b>
                  {description?.title} ({count}):
                </b>{" "}
                {description?.guarantee}.
              </span>
            </li>
          );
        })}
      </ul>
      {redealCount > 0 && (
        <p class="muted">The deck was reshuffled {formatCount(redealCount, "time")}, with folded cards back in it.</p>
      )}
    </>
  );
}
