"""The compiled Gibbs steps. docs/methods/sctm.md gives their equations."""
