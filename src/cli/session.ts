import { Session } from "../api/front-end";
import { interruption, note, problem, showProgress } from "./terminal";

/** The first Ctrl+C cancels the work, so that it can give up its locks and clear its files away. */
export async function withSession<Result>(
  work: (session: Session, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const session = new Session(
    { onProgress: showProgress, onMessage: ({ level, text }) => (level === "error" ? problem : note)(text) },
    { workspaceFolder: process.cwd() },
  );
  try {
    return await work(session, interruption());
  } finally {
    session.close();
  }
}
