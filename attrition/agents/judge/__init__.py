"""The judge: a model that decides what a reply means, where code cannot."""
