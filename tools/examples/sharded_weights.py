"""torchrun --standalone --nproc-per-node 4 sharded_weights.py

Initialises a tensor-parallel feed-forward layer. Each rank draws only its own shard of each weight,
on a GPU or the CPU. The digests that are printed do not depend on the number of ranks.
"""

import hashlib

import numpy as np
import torch
import torch.distributed as dist

import cumatrix

WIDTH, HIDDEN = 96, 250


def sharded_weight(rng: cumatrix.Generator, shape: tuple[int, int], axis: int) -> torch.Tensor:
    """This rank's rows (axis 0) or columns (axis 1) of a weight."""
    rank, ranks = dist.get_rank(), dist.get_world_size()
    start, stop = shape[axis] * rank // ranks, shape[axis] * (rank + 1) // ranks
    part = np.s_[start:stop, :] if axis == 0 else np.s_[:, start:stop]
    own_shape = (stop - start, shape[1]) if axis == 0 else (shape[0], stop - start)

    gpus = min(torch.cuda.device_count(), cumatrix.gpu_count())
    device = f"cuda:{rank % gpus}" if gpus else "cpu"
    weight = torch.nn.Parameter(torch.empty(own_shape, device=device))
    with torch.no_grad():
        rng.truncated_normal(0, 0.02, -0.04, 0.04, size=shape, part=part, out=weight)
    return weight


def digest(shard: torch.Tensor, axis: int) -> str:
    """Of the whole weight, which is gathered only for this."""
    shards = [None] * dist.get_world_size()
    dist.all_gather_object(shards, shard.detach().cpu())
    return hashlib.sha256(torch.cat(shards, axis).numpy().tobytes()).hexdigest()


def main() -> None:
    dist.init_process_group("gloo")
    rng = cumatrix.default_rng(1)  # the same on every rank
    for name, shape, axis in ("up", (HIDDEN, WIDTH), 0), ("down", (WIDTH, HIDDEN), 1):
        line = f"{name} {digest(sharded_weight(rng, shape, axis), axis)}"
        if dist.get_rank() == 0:
            print(line)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
