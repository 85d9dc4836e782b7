"""Speed for any architecture: transformers' own forward pass, with faster layers swapped in."""

import copy
from typing import Any

import torch
from torch import Tensor
from transformers.activations import NewGELUActivation

from explain.classifiers.deberta import PositionScores
from explain.classifiers.products import LINEAR_LAYERS, Product, Products


def swapped(model: Any, products: Products) -> Any:
    """A second model on the same weights. Its embeddings and its head stay as they are."""
    # deepcopy takes whatever this table holds for an object as that object's copy.
    copies: dict[int, Any] = {id(each): each for each in (*model.parameters(), *model.buffers())}
    for layer in layers_in_blocks(model):
        if type(layer) in LINEAR_LAYERS:
            copies[id(layer)] = _Linear(layer, products.linear(layer))
        elif type(layer) is NewGELUActivation:
            # The same formula, in one pass over the rows in place of eight.
            copies[id(layer)] = torch.nn.GELU("tanh")
    second = copy.deepcopy(model, copies)
    if model.config.model_type == "deberta-v2":
        for layer in model.modules():
            if hasattr(layer, "disentangled_attention_bias"):
                copies[id(layer)].disentangled_attention_bias = PositionScores(layer)
    return second


def layers_in_blocks(model: Any) -> list[Any]:
    lists = [each for each in model.modules() if isinstance(each, torch.nn.ModuleList)]
    return list(dict.fromkeys(layer for blocks in lists for layer in blocks.modules()))


class _Linear(torch.nn.Module):
    def __init__(self, layer: Any, product: Product) -> None:
        super().__init__()
        # Some models read these, if only for their type.
        self.weight, self.bias = layer.weight, layer.bias
        self._product = product

    def forward(self, states: Tensor) -> Tensor:
        rows = self._product(states.reshape(-1, states.shape[-1]))
        return rows.float().unflatten(0, states.shape[:-1])
