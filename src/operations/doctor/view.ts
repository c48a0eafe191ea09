import { describeDiagnosis, type Diagnosis } from "../../analysis/doctor";
import type { ResultPage } from "../../protocol/sections";

export function view(diagnosis: Diagnosis): ResultPage {
  return {
    title: "Devices and caches",
    sections: [{ kind: "tinted", spans: [{ text: describeDiagnosis(diagnosis) }] }],
  };
}
