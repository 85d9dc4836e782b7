"""Speed for any architecture: transformers' own forward pass, with faster layers swapped in."""

import copy
from typing import Any

import torch
from torch import Tensor
from transformers.activations import NewGELUActivation

from explain.classifiers.fast.deberta import PositionScores
from explain.classifiers.fast.products import LINEAR_LAYERS, Product, Products


def swapped(model: Any, products: Products) -> Any:
    """Copy a model with faster layers, sharing its weights. Embeddings and head are unchanged."""
    # deepcopy takes whatever this table holds for an object as that object's copy.
    copies: dict[int, Any] = {id(each): each for each in (*model.parameters(), *model.buffers())}
    for layer in _layers_in_blocks(model):
        if type(layer) in LINEAR_LAYERS:
            copies[id(layer)] = with_product(layer, products.linear(layer))
        elif type(layer) is NewGELUActivation:
            # The same formula, in one pass over the rows in place of eight.
            copies[id(layer)] = torch.nn.GELU("tanh")
    second = copy.deepcopy(model, copies)
    if model.config.model_type == "deberta-v2":
        for layer in model.modules():
            if hasattr(layer, "disentangled_attention_bias") and layer.relative_attention:
                copies[id(layer)].disentangled_attention_bias = PositionScores(layer)
    return second


def _layers_in_blocks(model: Any) -> list[Any]:
    lists = [each for each in model.modules() if isinstance(each, torch.nn.ModuleList)]
    return list(dict.fromkeys(layer for blocks in lists for layer in blocks.modules()))


def with_product(layer: Any, product: Product) -> Any:
    """Copy a layer so that it computes `product`. It keeps its type, which some models read."""

    def forward(states: Tensor) -> Tensor:
        rows = product(states.reshape(-1, states.shape[-1]))
        return rows.float().reshape(*states.shape[:-1], rows.shape[1])

    second = copy.copy(layer)
    second.forward = forward
    return second
