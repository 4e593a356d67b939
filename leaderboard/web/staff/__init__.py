"""The pages that only staff see."""
