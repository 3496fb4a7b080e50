"""The Muon optimiser (Jordan and others, 2024). PyTorch's own always works in half precision."""

import torch

from training.network import HALF

MOMENTUM, DECAY = 0.95, 0.05
QUINTIC, STEPS = (3.4445, -4.775, 2.0315), 5
ADAM_SIZE = 0.2  # the root mean square of AdamW's steps, so that the two share their rates


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[torch.nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self.momenta = [torch.zeros_like(weights) for weights in matrices]

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weights, momentum in zip(group["params"], self.momenta, strict=True):
            momentum.lerp_(weights.grad, 1 - MOMENTUM)
            direction = _orthogonal(weights.grad.lerp(momentum, MOMENTUM))
            weights.mul_(1 - group["lr"] * DECAY)
            weights.sub_(direction, alpha=group["lr"] * ADAM_SIZE * max(weights.shape) ** 0.5)


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(torch.bfloat16 if HALF else torch.float32)
    linear, cubic, quintic = QUINTIC
    for _ in range(STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
