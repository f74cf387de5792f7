"""The peers' side of `npm run bench:peers`. Reads one task as JSON on standard input, and prints its result.

Loading is not timed, and each peer is warmed up and run at the best of a few batch sizes.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence

import torch
from transformers import AutoTokenizer, BartForConditionalGeneration

Ids = list[int]
task = json.load(sys.stdin)
torch.set_num_threads(task["threads"])
tokenizer = AutoTokenizer.from_pretrained(task["model"])
BOS, EOS, PAD = tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id


def load(name: str) -> BartForConditionalGeneration:
    return BartForConditionalGeneration.from_pretrained(name).eval().requires_grad_(False)


def timed(work: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def at_best(work: Callable[[int], object], sizes: Sequence[int], trial: Callable[[int], object] | None = None) -> dict:
    """Times `work` at the best batch size. Slow work chooses it on a shorter `trial`."""
    # A trial is short enough for noise to decide it, so each is made twice.
    tries = [(size, timed(lambda: (trial or work)(size))) for _ in range(2 if trial else 1) for size in sizes]
    best, (seconds, values) = min(tries, key=lambda attempt: attempt[1][0])
    if trial:
        seconds, values = timed(lambda: work(best))
    return {"seconds": seconds, "batch": best, "values": values}


def opening(model: BartForConditionalGeneration) -> Ids:
    config = model.generation_config
    return [token for token in (config.decoder_start_token_id, config.forced_bos_token_id) if token is not None]


def padded(rows: Sequence[Ids]) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, PAD)


def in_batches(items: Sequence, size: int) -> list[Sequence]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def states(model: BartForConditionalGeneration, sources: Sequence[Ids], prefixes: Sequence[Ids]) -> torch.Tensor:
    ids = padded([[BOS, *source, EOS] for source in sources])
    # Occlusion's filler is the padding token, so the mask goes by length.
    mask = torch.arange(ids.size(1)) < torch.tensor([len(source) + 2 for source in sources])[:, None]
    return model.model(ids, mask, decoder_input_ids=padded(prefixes), use_cache=False).last_hidden_state


def logits(model: BartForConditionalGeneration, sources: Sequence[Ids], summary: Ids) -> torch.Tensor:
    """One teacher-forced pass for all decisions: [sources, decisions, vocabulary]"""
    start = opening(model)
    return model.lm_head(states(model, sources, [start + summary[:-1]] * len(sources))[:, len(start) - 1 :])


def generate(model: BartForConditionalGeneration, **changes: int) -> Ids:
    ids = model.generate(torch.tensor([[BOS, *task["source"], EOS]]), **changes)
    return ids[0, len(opening(model)) : -1].tolist()


@torch.inference_mode()
def transformers_analysis() -> dict:
    model, lm = load(task["model"]), load(task["lm"])
    generate(model, min_length=0, max_length=4)
    generation, summary = timed(lambda: generate(model))
    decisions = range(len(summary))

    def tempered(rows: torch.Tensor) -> torch.Tensor:
        return (rows[..., : model.config.vocab_size] / 0.5).softmax(-1)

    def filled(steps: Sequence[int]) -> torch.Tensor:
        sources = [[*summary[:t], tokenizer.mask_token_id] for t in steps]
        found = states(lm, sources, [[lm.config.decoder_start_token_id, BOS, *summary[:t]] for t in steps])
        return lm.lm_head(found[range(len(steps)), [t + 1 for t in steps]])

    def ablate(size: int) -> list[float]:
        full, empty = (tempered(logits(model, [source], summary)[0]) for source in (task["source"], []))
        language = tempered(torch.cat([filled(steps) for steps in in_batches(decisions, size)]))
        for batch in in_batches(sorted(task["sentences"], key=len), size):
            tempered(logits(model, batch, summary))[:, decisions, summary].tolist()
        return torch.cat([(rows - full).abs().sum(-1) for rows in (language, empty)]).tolist()

    filled([0, 1])
    result = at_best(ablate, (4, 8, 16))
    return result | {"seconds": generation + result["seconds"], "generation": generation, "ids": summary}


def ctranslate2_search() -> dict:
    import ctranslate2

    config = load(task["model"]).generation_config
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(task["model"]).convert(folder, force=True)
        translator = ctranslate2.Translator(folder, compute_type="float32", intra_threads=task["threads"])
    source = [tokenizer.convert_ids_to_tokens([BOS, *task["source"], EOS])]
    translator.translate_batch(source, max_decoding_length=3)
    seconds, (result,) = timed(
        lambda: translator.translate_batch(
            source,
            beam_size=config.num_beams,
            length_penalty=config.length_penalty,
            no_repeat_ngram_size=config.no_repeat_ngram_size,
            min_decoding_length=config.min_length - 1,
            max_decoding_length=config.max_length,
        )
    )
    return {"seconds": seconds, "note": f"{len(result.hypotheses[0])} tokens"}


@torch.inference_mode()
def transformers_occlusion() -> dict:
    model, source, summary = load(task["model"]), task["source"], task["summary"]
    sources = [source] + [source[:i] + [task["filler"]] + source[i + 1 :] for i in range(len(source))]

    def occlude(size: int) -> list[float]:
        batches = (logits(model, batch, summary).log_softmax(-1) for batch in in_batches(sources, size))
        own = torch.cat([rows[:, range(len(summary)), summary] for rows in batches])
        return (own[0] - own[1:]).T.flatten().tolist()

    logits(model, [source], summary)
    return at_best(occlude, (8, 16, 100))


def captum_gradients() -> dict:
    from captum.attr import IntegratedGradients

    model, source, summary = load(task["model"]), task["source"], task["summary"]

    def log_probability(encoded: torch.Tensor, t: int) -> torch.Tensor:
        prefix = torch.tensor([opening(model) + summary[:t]]).expand(len(encoded), -1)
        found = model.model.decoder(prefix, encoder_hidden_states=encoded, use_cache=False).last_hidden_state
        return model.lm_head(found[:, -1]).log_softmax(-1)[:, summary[t]]

    def ends() -> tuple[torch.Tensor, ...]:
        return model.model.encoder(torch.tensor([[BOS, *ids, EOS] for ids in (source, [task["filler"]] * len(source))]))[0].split(1)

    def integrate(size: int, decisions: Sequence[int], points: tuple[torch.Tensor, ...]) -> list[float]:
        method = IntegratedGradients(log_probability)
        found = [method.attribute(*points, additional_forward_args=(t,), n_steps=16, internal_batch_size=size) for t in decisions]
        return torch.cat(found)[:, 1:-1].sum(-1).flatten().tolist()

    warm = ends()
    log_probability(warm[0], 0)
    return at_best(lambda size: integrate(size, range(len(summary)), ends()), (4, 16), lambda size: integrate(size, [8], warm))


def inseq_method(method: str, batch_option: str, sizes: Sequence[int], **options: int) -> dict:
    import inseq

    model = inseq.load_model(load(task["model"]), method, tokenizer=tokenizer, device="cpu")
    # Inseq also explains <s> and </s>, so two tokens fewer make as many steps as ours.
    source, summary = tokenizer.decode(task["source"]), tokenizer.decode(task["summary"][:-2])

    def attribute(size: int, end: int | None = None) -> None:
        output = model.attribute(source, summary, attr_pos_end=end, show_progress=False, **options, **{batch_option: size})
        tokens, steps = output[0].source_attributions.shape[:2]
        assert tokens == len(task["source"]) + 2 and (end or steps == len(task["summary"])), (tokens, steps)

    model.model(torch.tensor([task["source"]]))
    return at_best(attribute, sizes, lambda size: attribute(size, 2))


PEERS = {
    "transformers-analysis": transformers_analysis,
    "ctranslate2-search": ctranslate2_search,
    "transformers-occlusion": transformers_occlusion,
    "captum-gradients": captum_gradients,
    "inseq-occlusion": lambda: inseq_method("occlusion", "perturbations_per_eval", (12, 48)),
    "inseq-gradients": lambda: inseq_method("integrated_gradients", "internal_batch_size", (4, 16), n_steps=16),
}

print(json.dumps(PEERS[task["peer"]]()))
