import { expect, test } from "vitest";
import { selectBestEpoch, shouldStopEarly } from "./early-stopping";

test.each([
  ["the sum of the metrics decides", { uas: 5, las: 4 }, { uas: 6, las: 2 }, 1, 1],
  ["a score outweighs the loss", { uas: 5, devLoss: 1 }, { uas: 6, devLoss: 9 }, 2, 2],
  ["the loss breaks a tie", { uas: 5, devLoss: 1 }, { uas: 5, devLoss: 2 }, 1, 1],
  ["the loss alone is minimized", { devLoss: 3 }, { devLoss: 1 }, 2, 2],
  ["a tie keeps the later parameters and the earlier epoch", { uas: 5 }, { uas: 5 }, 1, 2],
])("%s", (_, first, second, epoch, parameters) => {
  const best = selectBestEpoch(selectBestEpoch(undefined, 1, first, 1), 2, second, 2);
  expect(best).toMatchObject({ epoch, parameters });
  expect([1, 2].map((gap) => shouldStopEarly(best, epoch + gap, 2))).toEqual([false, true]);
});
