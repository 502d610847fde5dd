/** An expected failure. Its message is printed without a stack trace. */
export class CommandError extends Error {}
