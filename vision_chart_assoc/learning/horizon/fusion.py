"""The fusion transformer: which candidate, if any, is each charted mark?

A closed-form likelihood scores every pair. The transformer, with that as its attention bias, learns a correction to
it. `marginals` then turns pair scores into probabilities, over the compass error that all marks share and under the
rule that one object is one mark. Untrained, the correction is zero and this is a plain probabilistic matcher.
"""

import math

import torch
from torch import nn

from vision_chart_assoc.detection.appearance import TRAITS
from vision_chart_assoc.detection.columns import Evidence

_WIDTH, _HEADS, _PAIR_WIDTH = 48, 4, 32
_HEADING_STEPS, _HEADING_REACH = 29, 3.5
_NEVER = -30.0


class Fusion(nn.Module):
    """Batched rows from `fusion_inputs` to (B, queries, candidates + 1) probabilities; the last is for "none"."""

    def __init__(self) -> None:
        super().__init__()
        self.query_in = _mlp(7 + len(TRAITS), _WIDTH)
        self.candidate_in = _mlp(2 + Evidence.COLUMNS, _WIDTH)
        self.pair_in = _mlp(8 + len(TRAITS), _PAIR_WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(2))
        self.query_out, self.candidate_out = nn.Linear(_WIDTH, _PAIR_WIDTH), nn.Linear(_WIDTH, _PAIR_WIDTH)
        self.pair_hidden = nn.Sequential(nn.ReLU(), nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH), nn.ReLU())
        self.correction = nn.Linear(_PAIR_WIDTH, 1)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(self, queries: torch.Tensor, candidates: torch.Tensor, setting: torch.Tensor) -> torch.Tensor:
        """A query with no range, or a candidate with no height, is padding."""
        real_query, real_candidate = queries[..., 2] > 0, candidates[..., 2] > 0
        real_pair = real_query[:, :, None] & real_candidate[:, None]
        heading_sd, tilt_sd, position_sd, focal, starboard, port = setting[:, None, None].unbind(-1)
        bearing, slope, range_m = queries[..., 0:1], queries[..., 1:2], queries[..., 2:3].clamp(min=1)
        log_size_px = candidates[..., 3:5].clamp(min=0.5).log()
        evidence = candidates[..., 5:].clamp(-8, 8)

        own_sd = torch.sqrt((position_sd / range_m) ** 2 + (heading_sd * 0.15) ** 2 + (1 / focal) ** 2)
        whole_sd = torch.sqrt(own_sd**2 + heading_sd**2)
        slope_sd = torch.sqrt(tilt_sd**2 + slope**2 * ((position_sd / range_m) ** 2 + 0.02))
        aside = candidates[:, None, :, 0] - bearing
        below = (candidates[:, None, :, 1] - slope) / slope_sd
        oversize = torch.log(candidates[:, None, :, 2].clamp(min=1e-5) * range_m / 4)
        score = (0.6 * evidence[..., 0] + 0.6 * evidence[..., 1])[:, None] - 4.5 - torch.log(own_sd * slope_sd)
        score = torch.where(real_pair, score - _heavy_square(below) - oversize**2, _NEVER)
        errors = torch.linspace(-_HEADING_REACH, _HEADING_REACH, _HEADING_STEPS, device=queries.device)
        shifted = aside[:, None] - errors[:, None, None] * heading_sd[:, None]
        by_error = -_heavy_square(shifted / own_sd[:, None])
        geometric = marginals(score[:, None] + by_error, -(errors**2) / 2)[..., :-1]

        inside = (torch.minimum(bearing - starboard, port - bearing) / whole_sd).clamp(-3, 3)
        scales = [own_sd * 50, whole_sd * 30, slope_sd * 60, focal * 0.2 / range_m, slope.abs() * 30 + 0.1]
        query = self.query_in(torch.cat([bearing, inside / 3, torch.cat(scales, -1).log(), queries[..., 3:]], -1))
        candidate = self.candidate_in(torch.cat([log_size_px - 2.5, evidence / 3], -1))
        bias = torch.log(geometric + 1e-6)
        across = (aside / whole_sd).clamp(-5, 5)
        measures = [across, across.abs(), below.clamp(-5, 5), below.abs().clamp(max=8), oversize, oversize.abs()]
        agreement = queries[:, :, None, 3:] * torch.tanh(evidence[:, None, :, Evidence.TRAITS] / 2)
        pair = self.pair_in(torch.cat([torch.stack([*measures, geometric, bias / 5], -1), agreement], -1))
        for layer in self.layers:
            query = layer(query, candidate, pair, torch.where(real_pair, bias, _NEVER), real_query)
        joined = pair + self.query_out(query)[:, :, None] + self.candidate_out(candidate)[:, None]
        score = torch.where(real_pair, score + 3 * self.correction(self.pair_hidden(joined))[..., 0], _NEVER)
        return marginals(score[:, None] + by_error, -(errors**2) / 2)


def marginals(scores: torch.Tensor, log_prior: torch.Tensor) -> torch.Tensor:
    """(B, hypotheses, queries, candidates) log-odds against "none", to probabilities, by belief propagation."""
    odds = scores.clamp(_NEVER, 13.0).exp()
    free = torch.ones_like(odds)
    for _ in range(3):
        claims = odds * free
        wanted = odds / (1 + (claims.sum(3, keepdim=True) - claims).clamp(min=0))
        demand = wanted.sum(2, keepdim=True)
        free = 1 / (1 + (demand - wanted).clamp(min=0))
    claims = odds * free
    total = 1 + claims.sum(3, keepdim=True)
    # The Bethe estimate of how well each hypothesis explains the whole frame.
    fit = total.log().sum((2, 3)) + demand.log1p().sum((2, 3)) - (wanted * free).log1p().sum((2, 3))
    weight = torch.softmax(fit + log_prior, dim=1)[..., None, None] / total
    return torch.cat([(claims * weight).sum(1), weight.sum(1)], dim=-1)


class _Layer(nn.Module):
    """Each query reads the candidates that could be it, then the other queries."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(3))
        self.ask, self.offer = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.read = nn.Linear(_WIDTH + _PAIR_WIDTH, _WIDTH)
        self.confer, self.agree = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.think = _mlp(_WIDTH, _WIDTH)

    def forward(
        self, query: torch.Tensor, candidate: torch.Tensor, pair: torch.Tensor, bias: torch.Tensor, real: torch.Tensor
    ) -> torch.Tensor:
        logits = self.ask(self.norms[0](query)) @ self.offer(candidate).transpose(1, 2) / _WIDTH + bias
        # The extra column lets a query attend to nothing.
        weight = torch.softmax(nn.functional.pad(logits, (0, 1), value=-1.0), dim=-1)[..., :-1]
        query = query + self.read(torch.cat([weight @ candidate, (weight[..., None] * pair).sum(2)], -1))
        asks, offers, values = self.confer(self.norms[1](query)).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        logits = asks @ offers.transpose(2, 3) / math.sqrt(_WIDTH / _HEADS)
        heard = torch.softmax(torch.where(real[:, None, None], logits, _NEVER), dim=-1) @ values
        query = query + self.agree(heard.transpose(1, 2).flatten(2))
        return query + self.think(self.norms[2](query))


def _heavy_square(deviations: torch.Tensor) -> torch.Tensor:
    """Half the square near zero, but with Student's tails: buoys swing, and beacons stand on walls."""
    return 4.5 * torch.log1p(deviations**2 / 8)


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 2 * outputs), nn.ReLU(), nn.Linear(2 * outputs, outputs))
