// "treelab/study": the API for jobs. It excludes figures, so restyling invalidates no result.
export * from "../datasets";
export * from "./experiment";
export { timed } from "./platform/cpu-time";
