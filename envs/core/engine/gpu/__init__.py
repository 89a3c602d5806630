"""A batch on a GPU. Only `card` needs one, and only this package needs torch."""
