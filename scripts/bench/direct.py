"""Direct gradients for BART as a careful user of PyTorch would write them: one backward pass for the whole summary."""

from typing import Any

import numpy
import torch
from torch import Tensor


def direct_gradients(model: Any, source: list[int], prefix: list[int], summary: list[int], steps_per_pass: int) -> Tensor:
    """[decisions, source]. `source` has BART's start and end tokens, which are read whole and get no score."""
    decoder = model.model.decoder
    heads = model.config.decoder_attention_heads

    def by_head(x: Tensor) -> Tensor:
        return x.unflatten(-1, (heads, -1)).transpose(-2, -3)

    def joined(x: Tensor) -> Tensor:
        return x.transpose(-2, -3).flatten(-2)

    def attend_to_summary(block: Any, x: Tensor) -> Tensor:
        """A gradient reaches only the key and the value of the position that reads."""
        q, k, v = by_head(block.q_proj(x) * block.scaling), by_head(block.k_proj(x)), by_head(block.v_proj(x))
        own = (q * (k - k.detach())).sum(-1).diag_embed()
        weights = (q @ k.detach().mT + own + future).softmax(-1)
        return block.out_proj(joined(weights @ v.detach() + weights.diagonal(0, -2, -1)[..., None] * (v - v.detach())))

    def attend_to_source(block: Any, x: Tensor, keys: Tensor, values: Tensor, fractions: Tensor) -> Tensor:
        """All the steps count as queries of one row, so that the keys and values are not copied."""
        weights = (by_head(block.q_proj(x.flatten(0, 1)) * block.scaling) @ keys.mT).softmax(-1)
        return block.out_proj(joined((weights * fractions.flatten(0, 1)) @ values)).view_as(x)

    encoded = model.model.encoder(torch.tensor([source])).last_hidden_state[0]
    memory = [[by_head(part(encoded)).contiguous() for part in (layer.encoder_attn.k_proj, layer.encoder_attn.v_proj)] for layer in decoder.layers]
    ids = torch.tensor([prefix])
    embedded = decoder.layernorm_embedding(decoder.embed_tokens(ids) + decoder.embed_positions(ids))
    future = torch.full((len(prefix), len(prefix)), -torch.inf).triu(1)

    nodes, weights = (torch.tensor(part, dtype=torch.float32) for part in numpy.polynomial.legendre.leggauss(4))
    scores = torch.zeros(len(prefix), len(source) - 2)
    for node, weight in zip(((nodes + 1) / 2).split(steps_per_pass), (weights / 2).split(steps_per_pass)):
        inner = node[:, None, None].repeat(1, *scores.shape).requires_grad_()
        fractions = torch.nn.functional.pad(inner, (1, 1), value=1)
        x = embedded.expand(len(node), -1, -1)
        for layer, (keys, values) in zip(decoder.layers, memory):
            x = layer.self_attn_layer_norm(x + attend_to_summary(layer.self_attn, x))
            x = layer.encoder_attn_layer_norm(x + attend_to_source(layer.encoder_attn, x, keys, values, fractions))
            x = layer.final_layer_norm(x + layer.fc2(layer.activation_fn(layer.fc1(x))))
        logits = model.lm_head(x[:, -len(summary) :]) + model.final_logits_bias
        log_p = logits.log_softmax(-1)[:, range(len(summary)), summary]
        scores += torch.autograd.grad((weight[:, None] * log_p).sum(), inner)[0].sum(0)
    return scores[-len(summary) :]
