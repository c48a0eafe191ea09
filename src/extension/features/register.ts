import { Disposable } from "vscode";
import { registerTable } from "../command-table";
import type { Services } from "../services";
import {
  chartChosenFeatures,
  chooseFeatureOrder,
  chooseHoldingFeatures,
  compareFeatures,
  showFeature,
  showRanking,
  trainOnChosenFeatures,
} from "./commands";
import { registerNavigation } from "./navigation";
import { registerFeaturePages } from "./page";
import { chooseTokenFeature, openPageOfTarget } from "./pickers";
import { searchFeatures } from "./search";
import { FeaturesView } from "./view";

export function registerFeatures(services: Services): Disposable {
  const view = new FeaturesView(services);
  return Disposable.from(
    view,
    registerNavigation(services),
    registerFeaturePages(services),
    registerTable(
      { ...services, view },
      {
        searchFeatures,
        chooseTokenFeature,
        showFeature,
        openFeaturePage: openPageOfTarget,
        chooseFeatureOrder,
        showRanking,
        chooseHoldingFeatures,
        compareFeatures,
        stopComparingFeatures: () => view.show({ other: undefined }),
        chartChosenFeatures,
        trainOnChosenFeatures,
        clearChosenFeatures: () => view.chosen.remove(view.chosen.indices),
      },
    ),
  );
}
