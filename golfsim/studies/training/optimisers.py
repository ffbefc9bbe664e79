"""The optimisers. Each changes its weights in place, and its `state` too.

Matrix products are done here and not by BLAS, whose rounding differs from CPU to CPU.
"""

import math

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import kernel
from golfsim.compiler.vector import load, splat, store
from golfsim.players.learned.features import CHANNELS

Matrix = NDArray[np.float32]

MOMENTUM = 0.9
DECAY = 0.2
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Keller Jordan's coefficients for Muon.
_TINY = 1e-12  # Keeps the averages of unused weights out of the subnormals, which are slow.


@kernel
def product(left: Matrix, right: Matrix) -> Matrix:
    """`left @ right`, where `right` is contiguous and has `CHANNELS` columns."""
    result = np.empty((len(left), CHANNELS), np.float32)
    for row in range(len(left)):
        sums = splat(np.float32(0), CHANNELS)
        for inner in range(len(right)):
            sums += load(right, inner * CHANNELS, CHANNELS) * left[row, inner]
        store(result, row * CHANNELS, sums)
    return result


def orthogonalised(matrix: Matrix) -> Matrix:
    """A matrix with the same singular vectors, and singular values near 1 unless they were tiny."""
    identity = np.eye(CHANNELS, dtype=np.float32)
    gram = product(matrix.T, matrix)
    size = math.fsum(gram.diagonal()) + _TINY
    gram, factor = gram / size + 1e-6 * identity, identity / math.sqrt(size)
    constant, linear, square = _NEWTON_SCHULZ
    for _ in range(5):
        step = constant * identity + linear * gram + square * product(gram, gram)
        gram, factor = product(step, product(gram, step)), product(factor, step)
    return product(matrix, factor)


class Muon:
    """Momentum, orthogonalised so that every channel keeps learning, with weight decay."""

    def __init__(self, weights: Matrix, pace: float) -> None:
        self.weights, self.pace = weights, pace
        self.momentum = np.zeros(weights.shape, np.float32)
        self.state = [self.momentum]

    def descend(self, gradient: Matrix, step: float) -> None:
        self.momentum *= MOMENTUM
        self.momentum += gradient + _TINY
        direction = orthogonalised(np.ascontiguousarray(gradient + MOMENTUM * self.momentum))
        self.weights *= 1 - DECAY * step * self.pace
        self.weights -= direction * (step * self.pace * math.sqrt(max(direction.shape)))


class Adam:
    """Kingma and Ba's optimiser. The caller's warm-up stands in for its bias correction."""

    def __init__(self, weights: Matrix, shape: tuple[int, ...], pace: float) -> None:
        self.weights, self.pace = weights, pace
        self.mean, self.square = np.zeros((2, *shape), np.float32)
        self.state = [self.mean, self.square]

    def descend(self, gradient: Matrix, step: float) -> None:
        gradient = gradient + _TINY
        self.mean += (1 - MOMENTUM) * (gradient - self.mean)
        self.square += 0.005 * (gradient * gradient - self.square)
        self.weights -= step * self.pace * self.mean / (np.sqrt(self.square) + 1e-4)


class SharedAdam:
    """For rows that are mostly alike: a long step that they all share, and a short one each."""

    def __init__(self, weights: Matrix) -> None:
        self.shared = Adam(weights, weights.shape[1:], pace=1.5)
        self.own = Adam(weights, weights.shape, pace=0.5)
        self.state = self.shared.state + self.own.state

    def descend(self, gradient: Matrix, step: float) -> None:
        rows = gradient.reshape(self.own.weights.shape)
        self.shared.descend(sum(rows[1:], rows[0]), step)
        self.own.descend(rows, step)
