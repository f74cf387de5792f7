"""The peers' side of the benchmarks. Reads one task as JSON on standard input, and prints its result.

Loading is not timed, and each peer is warmed up and run at the best of a few batch sizes.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from batched import Script, in_batches
from direct import direct_gradients
from transformers import AutoTokenizer

Result = dict[str, Any]
task = json.load(sys.stdin)
torch.set_num_threads(task["threads"])
script = Script(task)
model, documents = script.model, task["documents"]
source, summary = documents[0]["source"], documents[0]["summary"]
ON_CPU = task["device"] == "cpu"


def timed(work: Callable[[], object]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def at_best(work: Callable[[int], object], sizes: Sequence[int], trial: Callable[[int], object] | None = None) -> Result:
    """Times `work` at the best batch size. Slow work chooses it on a shorter `trial`."""
    # A trial is short enough for noise to decide it, so each is made twice.
    tries = [(size, timed(lambda: (trial or work)(size))) for _ in range(2 if trial else 1) for size in sizes]
    best, (seconds, values) = min(tries, key=lambda attempt: attempt[1][0])
    if trial:
        seconds, values = timed(lambda: work(best))
    return {"seconds": seconds, "batch": best, "values": values}


@torch.inference_mode()
def transformers_analysis() -> Result:
    def generate(size: int) -> list[list[int]]:
        return [ids for batch in in_batches(documents, size) for ids in script.generate([one["source"] for one in batch])]

    script.ablate([{"source": source[:8], "sentences": [source[:8]]}], script.generate([source], min_length=0, min_new_tokens=2, max_new_tokens=4), 4)
    search = at_best(generate, (1,) if ON_CPU else (64, 256))
    rest = at_best(lambda size: script.ablate(documents, search["values"], size), (4, 8, 16) if ON_CPU else (128, 512))
    return rest | {"seconds": search["seconds"] + rest["seconds"], "generation": search["seconds"]}


def ctranslate2_search() -> Result:
    import ctranslate2

    config, tokenizer = model.generation_config, AutoTokenizer.from_pretrained(task["model"])
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(task["model"]).convert(folder, force=True)
        translator = ctranslate2.Translator(folder, compute_type="float32", intra_threads=task["threads"])
    words = [tokenizer.convert_ids_to_tokens(script.head + source + script.tail)]
    translator.translate_batch(words, max_decoding_length=3)
    seconds, (result,) = timed(
        lambda: translator.translate_batch(
            words,
            beam_size=config.num_beams,
            length_penalty=config.length_penalty,
            no_repeat_ngram_size=config.no_repeat_ngram_size,
            min_decoding_length=config.min_length - 1,
            max_decoding_length=config.max_length,
        )
    )
    return {"seconds": seconds, "note": f"{len(result.hypotheses[0])} tokens"}


@torch.inference_mode()
def transformers_occlusion() -> Result:
    def occlude(size: int, count: int) -> list[float]:
        return script.occlude(source, summary, range(min(count, len(source))), size)

    occlude(1, 0)
    if ON_CPU and len(source) > 100:
        return at_best(lambda size: occlude(size, len(source)), (2, 4, 16), lambda size: occlude(size, 15))
    return at_best(lambda size: occlude(size, len(source)), (8, 16, 100))


def captum_gradients() -> Result:
    from captum.attr import IntegratedGradients

    def log_probability(encoded: torch.Tensor, t: int) -> torch.Tensor:
        prefix = torch.tensor([script.opening + summary[:t]]).expand(len(encoded), -1)
        found = model.model.decoder(prefix, encoder_hidden_states=encoded, use_cache=False).last_hidden_state
        return model.lm_head(found[:, -1]).log_softmax(-1)[:, summary[t]]

    def ends() -> tuple[torch.Tensor, ...]:
        return model.model.encoder(torch.tensor([script.head + ids + script.tail for ids in (source, [task["filler"]] * len(source))]))[0].split(1)

    def integrate(size: int, decisions: Sequence[int], points: tuple[torch.Tensor, ...]) -> list[float]:
        method = IntegratedGradients(log_probability)
        found = [method.attribute(*points, additional_forward_args=(t,), n_steps=16, internal_batch_size=size) for t in decisions]
        return torch.cat(found)[:, 1:-1].sum(-1).flatten().tolist()

    warm = ends()
    log_probability(warm[0], 0)
    return at_best(lambda size: integrate(size, range(len(summary)), ends()), (4, 16), lambda size: integrate(size, [8], warm))


def pytorch_direct() -> Result:
    row = script.row(source, summary)

    def integrate(steps_per_pass: int) -> list[float]:
        return direct_gradients(model, row.source, row.prefix, summary, steps_per_pass).flatten().tolist()

    return at_best(integrate, (4, 2, 4))


@torch.inference_mode()
def transformers_pass() -> Result:
    """One teacher-forced pass, with logits for the summary's tokens only."""
    script.own([script.row(source[:64], summary)], [summary], 1, False)
    seconds, values = timed(lambda: script.own([script.row(source, summary)], [summary], 1, False).tolist())
    return {"seconds": seconds, "values": values}


def inseq_method(method: str, batch_option: str, sizes: Sequence[int], **options: int) -> Result:
    import inseq

    tokenizer = AutoTokenizer.from_pretrained(task["model"])
    explainer = inseq.load_model(model, method, tokenizer=tokenizer, device="cpu")
    # Inseq also explains <s> and </s>, so two tokens fewer make as many steps as ours.
    texts = tokenizer.decode(source), tokenizer.decode(summary[:-2])

    def attribute(size: int, end: int | None = None) -> None:
        output = explainer.attribute(*texts, attr_pos_end=end, show_progress=False, **options, **{batch_option: size})
        tokens, steps = output[0].source_attributions.shape[:2]
        assert tokens == len(source) + 2 and (end or steps == len(summary)), (tokens, steps)

    model(torch.tensor([source]))
    return at_best(attribute, sizes, lambda size: attribute(size, 2))


def context_cite() -> Result:
    import nltk

    nltk.download = lambda name: True  # it would fetch a sentence splitter, and is given our sentences instead
    from context_cite import ContextCiter
    from context_cite.context_partitioner import SimpleContextPartitioner

    tokenizer = AutoTokenizer.from_pretrained(task["model"], padding_side="left")
    context = tokenizer.decode(source)
    partitioner = SimpleContextPartitioner(context)
    partitioner._cache = {"parts": tokenizer.batch_decode(documents[0]["sentences"]), "separators": [""] * len(documents[0]["sentences"])}

    def attribute(size: int, samples: int) -> None:
        template = task["prompt"].replace("{text}", "{context}")
        citer = ContextCiter(model, tokenizer, context, "", prompt_template=template, partitioner=partitioner, num_ablations=samples, batch_size=size)
        citer._cache["output"] = citer._get_prompt_ids(return_prompt=True)[1] + tokenizer.decode(summary)
        assert len(citer.get_attributions(verbose=False)) == len(documents[0]["sentences"])

    return at_best(lambda size: attribute(size, 64), (1, 4), lambda size: attribute(size, 8))


PEERS: dict[str, Callable[[], Result]] = {
    "context-cite": context_cite,
    "transformers-analysis": transformers_analysis,
    "ctranslate2-search": ctranslate2_search,
    "transformers-occlusion": transformers_occlusion,
    "captum-gradients": captum_gradients,
    "pytorch-direct": pytorch_direct,
    "transformers-pass": transformers_pass,
    "inseq-occlusion": lambda: inseq_method("occlusion", "perturbations_per_eval", (12, 48)),
    "inseq-gradients": lambda: inseq_method("integrated_gradients", "internal_batch_size", (4, 16), n_steps=16),
}

print(json.dumps(PEERS[task["peer"]]()))
