"""The paper's pre-norm transformer. The names of the parts are those in the released checkpoint."""

import math

import torch
from torch import nn
from torch.nn import functional


class Attention(nn.Module):
    """As nn.MultiheadAttention, batch first, in a form that exports for any number of queries."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.dropout = dropout
        self.in_proj_weight = nn.Parameter(torch.empty(3 * width, width))
        self.in_proj_bias = nn.Parameter(torch.zeros(3 * width))
        self.out_proj = nn.Linear(width, width)

    def forward(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, real: torch.Tensor | None = None
    ) -> torch.Tensor:
        parts = zip((query, key, value), self.in_proj_weight.chunk(3), self.in_proj_bias.chunk(3), strict=True)
        query, key, value = (functional.linear(*part).unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        # A large number, not infinity, so that a frame with no queries gives no NaN.
        mask = None if real is None else (~real[:, None, None]).to(query.dtype) * -1e4
        dropout = self.dropout if self.training else 0.0
        attended = functional.scaled_dot_product_attention(query, key, value, mask, dropout)
        return self.out_proj(attended.transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.self_attn = Attention(width, heads, dropout)
        self.linear1 = nn.Linear(width, feed_forward)
        self.linear2 = nn.Linear(feed_forward, width)
        self.norm1 = nn.LayerNorm(width)
        self.norm2 = nn.LayerNorm(width)
        self.drop = nn.Dropout(dropout)

    def feed_forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.drop(self.linear2(self.drop(self.linear1(tokens).relu())))


class _EncoderLayer(_Layer):
    def forward(self, tokens: torch.Tensor, position: torch.Tensor) -> torch.Tensor:
        normed = self.norm1(tokens)
        tokens = tokens + self.drop(self.self_attn(normed + position, normed + position, normed))
        return tokens + self.feed_forward(self.norm2(tokens))


class _DecoderLayer(_Layer):
    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__(width, heads, feed_forward, dropout)
        self.multihead_attn = Attention(width, heads, dropout)
        self.norm3 = nn.LayerNorm(width)

    def forward(
        self, queries: torch.Tensor, real: torch.Tensor | None, memory: torch.Tensor, position: torch.Tensor
    ) -> torch.Tensor:
        normed = self.norm1(queries)
        queries = queries + self.drop(self.self_attn(normed, normed, normed, real))
        queries = queries + self.drop(self.multihead_attn(self.norm2(queries), memory + position, memory))
        return queries + self.feed_forward(self.norm3(queries))


class _Stack(nn.Module):
    def __init__(self, layers: list[nn.Module], width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(width)


class Transformer(nn.Module):
    def __init__(self, width: int, heads: int, feed_forward: int, layers: tuple[int, int], dropout: float) -> None:
        super().__init__()
        encoders, decoders = layers
        self.encoder = _Stack([_EncoderLayer(width, heads, feed_forward, dropout) for _ in range(encoders)], width)
        self.decoder = _Stack([_DecoderLayer(width, heads, feed_forward, dropout) for _ in range(decoders)], width)
        for parameter in self.parameters():
            if parameter.ndim > 1:
                nn.init.xavier_uniform_(parameter)

    def forward(self, features: torch.Tensor, queries: torch.Tensor, real: torch.Tensor | None) -> torch.Tensor:
        """(layers, batch, queries, width): the output of every decoder layer."""
        position = _position_code(features)
        memory = features.flatten(2).transpose(1, 2)
        for layer in self.encoder.layers:
            memory = layer(memory, position)
        memory = self.encoder.norm(memory)
        outputs = []
        for layer in self.decoder.layers:
            queries = layer(queries, real, memory, position)
            outputs.append(self.decoder.norm(queries))
        return torch.stack(outputs)


def _position_code(features: torch.Tensor) -> torch.Tensor:
    """DETR's, except that rows and columns count from zero."""
    _, width, rows, columns = features.shape
    periods = 10_000 ** (torch.arange(0, width // 2, 2, device=features.device) / (width // 2))

    def code(count: int) -> torch.Tensor:
        angles = (torch.arange(count, device=features.device) / (count - 1 + 1e-6) * math.tau)[:, None] / periods
        return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)

    down = code(rows)[:, None].expand(-1, columns, -1)
    across = code(columns).expand(rows, -1, -1)
    return torch.cat([down, across], dim=-1).flatten(0, 1)
