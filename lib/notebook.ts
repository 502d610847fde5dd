// "treelab/notebook": figures and `show`, and all of "treelab/study".
export * from "./figure";
export * from "./study";
