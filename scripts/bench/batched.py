"""The script that a careful user of transformers would write: batched, teacher-forced, with logits only where needed."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, PreTrainedModel

Ids = list[int]
Item = TypeVar("Item")
DTYPES = {"fp32": torch.float32, "tf32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


class Row(NamedTuple):
    """Asks for the states of the last `asked` tokens."""

    source: Ids
    prefix: Ids
    asked: int


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


class Script:
    def __init__(self, task: dict[str, Any]) -> None:
        self.task, self.device = task, task["device"]
        self.head, self.tail, self.opening = (task["frame"][part] for part in ("head", "tail", "opening"))
        self.model = self.load(task["model"])
        self.lm = self.model if task["lm"] == task["model"] else self.load(task["lm"])
        self.has_encoder = self.model.config.is_encoder_decoder

    def load(self, name: str) -> PreTrainedModel:
        kind = AutoModelForSeq2SeqLM if AutoConfig.from_pretrained(name).is_encoder_decoder else AutoModelForCausalLM
        return kind.from_pretrained(name, dtype=DTYPES[self.task["dtype"]]).to(self.device).eval().requires_grad_(False)

    def padded(self, rows: Sequence[Ids], side: str = "right") -> tuple[Tensor, Tensor]:
        """The ids and their mask. A filler may be the padding token, so the mask goes by length."""
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, -1, side).to(self.device)
        return ids.clamp(min=0), ids >= 0

    def row(self, source: Ids, summary: Ids) -> Row:
        return Row(self.head + source + self.tail, self.opening + summary[:-1], len(summary))

    def language_rows(self, summary: Ids) -> list[Row]:
        head, tail, opening, repeats = (self.task["language"][part] for part in ("head", "tail", "opening", "repeats"))
        if not self.has_encoder:
            return [Row(head, summary[:-1], len(summary))]
        return [Row(head + summary[:t] + tail, opening + summary[: t * repeats], 1) for t in range(len(summary))]

    def states(self, model: PreTrainedModel, rows: Sequence[Row]) -> Sequence[Tensor]:
        read = [row.prefix if self.has_encoder else row.source + row.prefix for row in rows]
        memory = {}
        if self.has_encoder:
            ids, mask = self.padded([row.source for row in rows])
            memory = {"encoder_hidden_states": model.get_encoder()(ids, mask)[0], "encoder_attention_mask": mask}
        found = model.get_decoder()(self.padded(read)[0], use_cache=False, **memory)[0]
        if model.config.model_type == "t5" and model.config.tie_word_embeddings:
            found *= model.config.d_model**-0.5
        return [found[i, len(ids) - row.asked : len(ids)] for i, (ids, row) in enumerate(zip(read, rows))]

    def all_states(self, model: PreTrainedModel, rows: Sequence[Row], size: int) -> list[Tensor]:
        """Rows of like length share a batch."""
        order = sorted(range(len(rows)), key=lambda i: len(rows[i].source))
        found: dict[int, Tensor] = {}
        for batch in in_batches(order, size):
            found.update(zip(batch, self.states(model, [rows[i] for i in batch])))
        return [found[i] for i in range(len(rows))]

    def tempered(self, model: PreTrainedModel, states: Tensor) -> Tensor:
        return (model.lm_head(states)[:, : self.task["shared"]].float() / 0.5).softmax(1)

    def own(self, rows: Sequence[Row], summaries: Sequence[Ids], size: int, tempered: bool) -> Tensor:
        """For all rows end to end, each token's tempered probability, or its own log-probability."""
        parts = []
        for batch in in_batches(list(zip(self.all_states(self.model, rows, size), summaries)), size):
            states = torch.cat([found for found, _ in batch])
            values = self.tempered(self.model, states) if tempered else self.model.lm_head(states).float().log_softmax(1)
            parts.append(values.gather(1, torch.tensor([[id] for _, ids in batch for id in ids], device=self.device)))
        return torch.cat(parts).flatten()

    def generate(self, sources: Sequence[Ids], **changes: int) -> list[Ids]:
        ids, mask = self.padded([self.head + source + self.tail for source in sources], "right" if self.has_encoder else "left")
        settings = {"max_new_tokens": self.task["newTokens"], "do_sample": False} | changes
        written = self.model.generate(ids, attention_mask=mask, **settings)[:, len(self.opening) or ids.size(1) :].tolist()
        return [row[: next((i for i, id in enumerate(row) if id in self.task["ends"]), None)] for row in written]

    def ablate(self, documents: Sequence[dict[str, Any]], summaries: Sequence[Ids], size: int) -> list[float]:
        """Probes every sentence, and gives each document's distances from LM∅ and then from S∅."""
        pairs = list(zip(documents, summaries))
        probes = [(sentence, summary) for document, summary in pairs for sentence in document["sentences"]]
        self.own([self.row(*probe) for probe in probes], [summary for _, summary in probes], size, True).tolist()

        full = self.all_states(self.model, [self.row(document["source"], summary) for document, summary in pairs], size)
        empty = self.all_states(self.model, [self.row([], summary) for summary in summaries], size)
        filled = self.all_states(self.lm, [row for summary in summaries for row in self.language_rows(summary)], size)
        distances = []
        for whole, none, language in zip(full, empty, torch.cat(filled).split([len(ids) for ids in summaries])):
            reference = self.tempered(self.model, whole)
            for values in (self.tempered(self.lm, language), self.tempered(self.model, none)):
                distances.append((values - reference).abs().sum(1))
        return torch.cat(distances).tolist()

    def occlude(self, source: Ids, summary: Ids, positions: Sequence[int], size: int) -> list[float]:
        sources = [source] + [source[:i] + [self.task["filler"]] + source[i + 1 :] for i in positions]
        own = self.own([self.row(ids, summary) for ids in sources], [summary] * len(sources), size, False).view(len(sources), -1)
        return (own[0] - own[1:]).T.flatten().tolist()
