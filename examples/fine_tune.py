"""Fine-tunes flan-t5-small on pairs of an article and its summary, and saves checkpoints along the way.

    pip install torch transformers
    python fine_tune.py train.jsonl checkpoints

Each line of train.jsonl has a "document" and a "summary". docs/fine-tuning.md goes on from here.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

BASE = "google/flan-t5-small"
BATCH_SIZE, SAVE_EVERY, MAX_SOURCE_TOKENS = 4, 20, 256

data, out = Path(sys.argv[1]), Path(sys.argv[2])
pairs = [json.loads(line) for line in data.open(encoding="utf-8")]
torch.manual_seed(0)
tokenizer = AutoTokenizer.from_pretrained(BASE)
model = AutoModelForSeq2SeqLM.from_pretrained(BASE).train()
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-4, fused=True)


def save(step: int) -> None:
    model.save_pretrained(out / str(step))
    tokenizer.save_pretrained(out / str(step))


save(0)
for step, first in enumerate(range(0, len(pairs), BATCH_SIZE), start=1):
    batch = pairs[first : first + BATCH_SIZE]
    # sumscope gives a T5 this prompt by default, and reads each run of blank space as one space.
    prompts = ["summarize: " + " ".join(pair["document"].split()) for pair in batch]
    inputs = tokenizer(prompts, max_length=MAX_SOURCE_TOKENS, truncation=True, padding=True, return_tensors="pt")
    labels = tokenizer(text_target=[pair["summary"] for pair in batch], padding=True, return_tensors="pt").input_ids
    loss = model(**inputs, labels=labels.masked_fill(labels == tokenizer.pad_token_id, -100)).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if step % SAVE_EVERY == 0:
        print(f"step {step}: loss {loss.item():.2f}", flush=True)
        save(step)
