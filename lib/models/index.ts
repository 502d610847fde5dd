export * from "./dmv";
export * from "./graph-parser";
export * from "./tree-lstm";
export { type Epoch, train, type Trainer, type TrainingOptions } from "../training/loop";
export * from "./transition";
export * from "./tsg";
export type { WordProperty } from "./word-properties";
export { loadModel, type Model, type OwnParts, registerModel, type Saveable } from "./registry";
