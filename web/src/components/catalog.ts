// The core's constant data: games, warnings and check descriptions.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Catalog, GameInfo } from "../core/types";

export const CatalogContext = createContext<Catalog>({ games: [], referee_warning: null, checks: [] });

export function useGame(code: string): GameInfo | undefined {
  return useContext(CatalogContext).games.find((game) => game.code === code);
}
