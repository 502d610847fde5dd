// Building blocks of the figures' option schemas.
import isObject from "lodash/isObject";
import * as option from "../validation/schema";
import { MAX_DECIMALS } from "./numbers";

export const DECIMALS = option.integer({ min: 0, max: MAX_DECIMALS });

/** An option that is an object or an array. Its entries are validated where they are used. */
export function createObjectOption<Value>(): option.Optional<Value> {
  return option.unchecked<Value>().check(isObject, "an object");
}
