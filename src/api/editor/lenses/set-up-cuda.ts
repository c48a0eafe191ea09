import { setUpCuda as run } from "../../../analysis/cuda-setup";
import type { SetUpCuda } from "../../../protocol/lsp";
import type { RequestHandlerFn } from "../context";

export const setUpCuda: RequestHandlerFn<typeof SetUpCuda> = ({ lens }) => lens.downloading(run);
