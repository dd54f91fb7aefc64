"""Clones `learned` from an offline data set. It needs the `train` extra.

golfsim collect learned:epsilon=0.05 --holes 20k --out runs/learned.parquet
python experiments/clone.py runs/learned.parquet
"""

import json
import sys

import numpy as np
import pyarrow.parquet as pq
import torch
from torch import nn

import golfsim
from golfsim.envs import encode

EPOCHS, BATCH, LEARNING_RATE, WIDTH = 6, 512, 3e-3, 128
TEMPERATURE = 0.3  # strokes. Moves that the teacher finds this close are taught as nearly equal


def tensor(rows: object, column: str) -> torch.Tensor:
    lists = rows[column].combine_chunks()
    return torch.tensor(lists.flatten().to_numpy(zero_copy_only=False).reshape(len(lists), -1))


def clone(path: str, epochs: int = EPOCHS) -> object:
    """An agent. The file is read a row group at a time, so it may be larger than memory."""
    torch.manual_seed(1)
    file = pq.ParquetFile(path)
    inputs, actions = (file.schema_arrow.field(name).type.list_size for name in ("observation", "action_mask"))
    network = nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, actions)
    )
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    groups = torch.cat([torch.randperm(file.num_row_groups) for _ in range(epochs)]).tolist()
    for done, group in enumerate(groups):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / len(groups))
        rows = file.read_row_group(group)
        seen, legal, values = (tensor(rows, name) for name in ("observation", "action_mask", "action_values"))
        for chosen in torch.randperm(len(seen)).split(BATCH):
            logits = network(seen[chosen]).masked_fill(~legal[chosen], -1e9)
            optimiser.zero_grad()
            nn.functional.cross_entropy(logits, (values[chosen] / TEMPERATURE).softmax(dim=1)).backward()
            optimiser.step()

    @torch.no_grad()
    def cloned(view: golfsim.View) -> np.ndarray:
        return np.where(view.legal, network(torch.from_numpy(encode(view))).numpy(), -np.inf).argmax(axis=1)

    return cloned


if __name__ == "__main__":
    about, agent = json.loads(pq.read_schema(sys.argv[1]).metadata[b"golfsim"]), clone(sys.argv[1])
    table = {"rules": about["rules"], "players": about["players"], "seed": about["seed"] + 1}
    for opponent in ("learned", "expert", "greedy"):
        print(golfsim.compare(agent, opponent, **table, holes=20_000).verdict)
