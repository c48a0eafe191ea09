import {
  AddProbe,
  FindFittingProbes,
  IsLensOutdated,
  ListAddedProbes,
  NameLens,
  RemoveProbes,
} from "../../../protocol/lenses";
import { AddLens, CheckSettings, Configure, Diagnose, ListLenses, SetUpCuda } from "../../../protocol/lsp";
import { request } from "../route";
import { addLens, nameLens } from "./add-lens";
import { addProbe, findFittingProbes, listAddedProbes, removeProbes } from "./added-probes";
import { checkSettings } from "./check-settings";
import { configure } from "./configure";
import { diagnose } from "./diagnose";
import { listLenses } from "./list-lenses";
import { setUpCuda } from "./set-up-cuda";

/** The lens in use, and the devices. */
export const LENS_ROUTES = [
  request(AddLens, addLens),
  request(AddProbe, addProbe),
  request(CheckSettings, checkSettings),
  request(Configure, configure),
  request(Diagnose, diagnose),
  request(FindFittingProbes, findFittingProbes),
  request(IsLensOutdated, ({ lens }) => lens.isOutdated()),
  request(ListAddedProbes, listAddedProbes),
  request(ListLenses, listLenses),
  request(NameLens, nameLens),
  request(RemoveProbes, removeProbes),
  request(SetUpCuda, setUpCuda),
];
