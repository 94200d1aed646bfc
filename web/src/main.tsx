// Chooses the screen from the URL. Each URL is a separate page load, with one worker and at most one table.
import { type JSX, render } from "preact";
import { CatalogContext } from "./components/catalog";
import { installInputGuard } from "./components/input-guard";
import { Layout } from "./components/layout";
import { updateSettings } from "./components/settings";
import { installTypingTracker } from "./components/typing";
import { callWorker } from "./core/client";
import { currentLink, parseLink } from "./core/link";
import { getErrorMessage } from "./core/messages";
import { Verify } from "./history/verify";
import { Home } from "./home/home";
import { Table } from "./table/table";

function renderScreen(): JSX.Element {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const operator = parameters.get("operator");
  if (operator) {
    updateSettings({ operator });
    // The operator's token must not stay in a URL that may be shared.
    history.replaceState(null, "", location.pathname);
  }
  if (parameters.has("verify"))
    return <Verify link={parseLink(parameters.get("verify") ?? "")} page={parameters.get("page")} />;
  if (currentLink) return <Table link={currentLink} />;
  if (!parameters.has("table") && !/\/t\/[^/]+$/.test(location.pathname)) return <Home />;
  return <Layout title="This link is incomplete">A table's link ends in /t/ and 64 letters and digits.</Layout>;
}

installTypingTracker();
installInputGuard();
addEventListener("hashchange", () => location.reload());

callWorker("getCatalog")
  .then((catalog) =>
    render(<CatalogContext.Provider value={catalog}>{renderScreen()}</CatalogContext.Provider>, document.body),
  )
  .catch((error: unknown) =>
    render(<Layout title="Cutcard cannot start">{getErrorMessage(error)}</Layout>, document.body),
  );
