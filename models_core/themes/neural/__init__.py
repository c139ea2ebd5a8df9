"""The models that need PyTorch, from the `neural` extra."""
