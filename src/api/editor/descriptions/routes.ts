import { GetFeatureName, ImportDescriptions, RereadDescriptions, SetFeatureName } from "../../../protocol/descriptions";
import { notification, request } from "../route";
import { getFeatureName, importDescriptions, setFeatureName } from "./descriptions";

/** Naming features, and importing their descriptions. */
export const DESCRIPTION_ROUTES = [
  request(GetFeatureName, getFeatureName),
  request(ImportDescriptions, importDescriptions),
  request(SetFeatureName, setFeatureName),
  notification(RereadDescriptions, (context) => void context.descriptions.reread()),
];
