import { AddLens, CheckSettings, Configure, Diagnose, ListLenses, SetUpCuda } from "../../../protocol/lsp";
import { request } from "../route";
import { addLens } from "./add-lens";
import { checkSettings } from "./check-settings";
import { configure } from "./configure";
import { diagnose } from "./diagnose";
import { listLenses } from "./list-lenses";
import { setUpCuda } from "./set-up-cuda";

/** The lens in use, and the devices. */
export const LENS_ROUTES = [
  request(AddLens, addLens),
  request(CheckSettings, checkSettings),
  request(Configure, configure),
  request(Diagnose, diagnose),
  request(ListLenses, listLenses),
  request(SetUpCuda, setUpCuda),
];
