"""A designer's levels: how hard each is, with each size of stock."""
