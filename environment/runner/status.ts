import { SingleBar } from "cli-progress";
import { throttle } from "lodash";
import type { Notebook } from "./notebook";
import type { Progress } from "./outputs";

const LOG_INTERVAL_MILLISECONDS = 10_000;

/** Displays the progress of a running notebook. */
export interface StatusDisplay {
  showCell(index: number): void;
  showProgress(progress: Progress): void;
  stop(): void;
}

const formatProgress = ({ label, done, total }: Progress): string => `${label} ${done}/${total}`;

function createProgressBar({ name, cells }: Notebook): StatusDisplay {
  const bar = new SingleBar({
    stream: process.stdout,
    format: "{name} {bar} cell {value}/{total}  {duration_formatted}  {detail}",
    barsize: 16,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(cells.length, 0, { name, detail: "" });
  return {
    showCell: (index) => bar.update(index + 1, { detail: "" }),
    showProgress: (progress) => bar.update({ detail: formatProgress(progress) }),
    stop: () => bar.stop(),
  };
}

function createProgressLog({ name, cells }: Notebook): StatusDisplay {
  const log = throttle(console.log, LOG_INTERVAL_MILLISECONDS);
  let location = name;
  return {
    showCell(index) {
      location = `${name}, cell ${index + 1}/${cells.length}`;
      log(location);
    },
    showProgress: (progress) => log(`${location}: ${formatProgress(progress)}`),
    stop: log.cancel,
  };
}

export function createStatusDisplay(notebook: Notebook): StatusDisplay {
  return process.stdout.isTTY ? createProgressBar(notebook) : createProgressLog(notebook);
}
