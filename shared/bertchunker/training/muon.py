"""The Muon optimiser in fp32.

Torch's own works in bfloat16, which doubles the time of a step on processors without it.
"""

from collections.abc import Iterable
from typing import Any

import torch


class Muon(torch.optim.Optimizer):
    """Momentum whose every update is made orthogonal. For hidden matrices only."""

    def __init__(self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        """Update the matrices from their gradients."""
        with torch.no_grad():
            for group in self.param_groups:
                for matrix in group["params"]:
                    momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                    momentum.lerp_(matrix.grad, 0.05)
                    update = _orthogonalise(matrix.grad.lerp(momentum, 0.95))
                    matrix.mul_(1 - group["lr"] * group["weight_decay"])
                    # Scaled to the size of an AdamW update, so that one rate serves both.
                    matrix.sub_(update, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """Push the singular values towards 1 with five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / torch.linalg.matrix_norm(matrix).clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
