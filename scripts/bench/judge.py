"""A batched transformers script that puts the same rows to a T5 judge. It reads its task from standard input."""

import json
import sys
import time

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM

task = json.load(sys.stdin)
torch.set_num_threads(task["threads"])
torch.set_grad_enabled(False)
model = AutoModelForSeq2SeqLM.from_pretrained(task["judge"], dtype=torch.float32).eval()
rows = task["rows"]


def log_odds(size: int) -> list[float]:
    """Rows of like length share a batch."""
    order = sorted(range(len(rows)), key=lambda i: len(rows[i]["source"]))
    found: dict[int, float] = {}
    for first in range(0, len(order), size):
        batch = order[first : first + size]
        ids = pad_sequence([torch.tensor(rows[i]["source"]) for i in batch], True, -1)
        prefixes = torch.tensor([rows[i]["prefix"] for i in batch])
        logits = model(ids.clamp(min=0), ids >= 0, decoder_input_ids=prefixes, use_cache=False).logits[:, -1]
        yes, no = rows[0]["tokens"]
        found.update(zip(batch, (logits[:, yes] - logits[:, no]).tolist()))
    return [found[i] for i in range(len(rows))]


model(torch.tensor([rows[0]["source"][:32]]), decoder_input_ids=torch.tensor([rows[0]["prefix"]]))
timed = []
for size in (1, 8):
    start = time.perf_counter()
    values = log_odds(size)
    timed.append({"seconds": time.perf_counter() - start, "batch": size, "values": values})
print(json.dumps(min(timed, key=lambda one: one["seconds"])))
