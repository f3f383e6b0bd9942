"""The fusion transformer: which candidate, if any, is each charted mark?

A closed-form likelihood scores every pair. The transformer, with that as its attention bias, learns a correction to
it. `marginals` then turns pair scores into probabilities, over the compass error that all marks share and under the
rule that one object is one mark. Untrained, the correction is zero and this is a plain probabilistic matcher.
"""

import math

import torch
from torch import nn

from vision_chart_assoc.association.fusion_inputs import CandidateRow, QueryRow
from vision_chart_assoc.detection.appearance import TRAITS
from vision_chart_assoc.detection.columns import Evidence

TYPICAL_HEIGHT_M = 4
_WIDTH = 48
_HEADS = 4
_PAIR_WIDTH = 32
_HEADING_STEPS = 29
_HEADING_REACH = 3.5
"""The compass error is summed over this many hypotheses, out to this many standard deviations."""
_NEVER = -30.0
"""The log-odds of a pair that cannot be."""


class Fusion(nn.Module):
    """Batched rows from `fusion_inputs` to (B, queries, candidates + 1) probabilities; the last is for "none"."""

    def __init__(self) -> None:
        super().__init__()
        self.query_in = _mlp(7 + len(TRAITS), _WIDTH)
        self.candidate_in = _mlp(2 + Evidence.COLUMNS, _WIDTH)
        self.pair_in = _mlp(8 + len(TRAITS), _PAIR_WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(2))
        self.query_out = nn.Linear(_WIDTH, _PAIR_WIDTH)
        self.candidate_out = nn.Linear(_WIDTH, _PAIR_WIDTH)
        self.pair_hidden = nn.Sequential(nn.ReLU(), nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH), nn.ReLU())
        self.correction = nn.Linear(_PAIR_WIDTH, 1)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(self, queries: torch.Tensor, candidates: torch.Tensor, setting: torch.Tensor) -> torch.Tensor:
        """A query with no range, or a candidate with no height, is padding."""
        # Below, what belongs to a query is (B, queries, 1), and what belongs to a pair is (B, queries, candidates).
        real_query = queries[..., QueryRow.RANGE] > 0
        real_candidate = candidates[..., CandidateRow.HEIGHT_RAD] > 0
        real_pair = real_query[:, :, None] & real_candidate[:, None]
        heading_sd, tilt_sd, position_sd, focal, starboard, port = setting[:, None, None].unbind(-1)
        bearing = queries[..., QueryRow.BEARING, None]
        slope = queries[..., QueryRow.SLOPE, None]
        range_m = queries[..., QueryRow.RANGE, None].clamp(min=1)
        traits = queries[..., QueryRow.TRAITS]
        log_size_px = candidates[..., CandidateRow.SIZE_PX].clamp(min=0.5).log()
        evidence = candidates[..., CandidateRow.EVIDENCE].clamp(-8, 8)

        # The closed-form likelihood. `own_sd` is of a mark's bearing given the compass error that all marks share.
        own_sd = torch.sqrt((position_sd / range_m) ** 2 + (heading_sd * 0.15) ** 2 + (1 / focal) ** 2)
        total_sd = torch.sqrt(own_sd**2 + heading_sd**2)
        slope_sd = torch.sqrt(tilt_sd**2 + slope**2 * ((position_sd / range_m) ** 2 + 0.02))
        bearing_residual = candidates[:, None, :, CandidateRow.BEARING] - bearing
        slope_z = (candidates[:, None, :, CandidateRow.SLOPE] - slope) / slope_sd
        height_m = candidates[:, None, :, CandidateRow.HEIGHT_RAD].clamp(min=1e-5) * range_m
        log_height = torch.log(height_m / TYPICAL_HEIGHT_M)
        is_mark = 0.6 * evidence[..., Evidence.PROPOSER] + 0.6 * evidence[..., Evidence.REFINER]
        score = is_mark[:, None] - 4.5 - torch.log(own_sd * slope_sd)
        score = torch.where(real_pair, score - _student_t_cost(slope_z) - log_height**2, _NEVER)
        heading_z = torch.linspace(-_HEADING_REACH, _HEADING_REACH, _HEADING_STEPS, device=queries.device)
        heading_log_prior = -(heading_z**2) / 2
        shifted = bearing_residual[:, None] - heading_z[:, None, None] * heading_sd[:, None]
        bearing_score = -_student_t_cost(shifted / own_sd[:, None])
        geometric = marginals(score[:, None] + bearing_score, heading_log_prior)[..., :-1]

        # The transformer's tokens: one for each query, each candidate and each pair.
        inside = (torch.minimum(bearing - starboard, port - bearing) / total_sd).clamp(-3, 3)
        scales = [own_sd * 50, total_sd * 30, slope_sd * 60, focal * 0.2 / range_m, slope.abs() * 30 + 0.1]
        query = self.query_in(torch.cat([bearing, inside / 3, torch.cat(scales, -1).log(), traits], -1))
        candidate = self.candidate_in(torch.cat([log_size_px - 2.5, evidence / 3], -1))
        bias = torch.log(geometric + 1e-6)
        bearing_z = (bearing_residual / total_sd).clamp(-5, 5)
        residuals = [bearing_z, bearing_z.abs(), slope_z.clamp(-5, 5), slope_z.abs().clamp(max=8)]
        geometry = torch.stack([*residuals, log_height, log_height.abs(), geometric, bias / 5], -1)
        agreement = traits[:, :, None] * torch.tanh(evidence[:, None, :, Evidence.TRAITS] / 2)
        pair = self.pair_in(torch.cat([geometry, agreement], -1))

        # The learnt correction to each pair's score.
        for layer in self.layers:
            query = layer(query, candidate, pair, torch.where(real_pair, bias, _NEVER), real_query)
        joined = pair + self.query_out(query)[:, :, None] + self.candidate_out(candidate)[:, None]
        correction = self.correction(self.pair_hidden(joined)).squeeze(-1)
        score = torch.where(real_pair, score + 3 * correction, _NEVER)
        return marginals(score[:, None] + bearing_score, heading_log_prior)


def marginals(scores: torch.Tensor, log_prior: torch.Tensor) -> torch.Tensor:
    """(B, hypotheses, queries, candidates) log-odds against "none", to probabilities, by belief propagation."""
    odds = scores.clamp(_NEVER, 13.0).exp()
    to_query = torch.ones_like(odds)
    for _ in range(3):
        # Query i to candidate j: mu_ij = odds_ij / (1 + sum over k != j of odds_ik nu_ki).
        beliefs = odds * to_query
        to_candidate = odds / (1 + (beliefs.sum(3, keepdim=True) - beliefs).clamp(min=0))
        # Candidate j to query i: nu_ji = 1 / (1 + sum over k != i of mu_kj).
        incoming = to_candidate.sum(2, keepdim=True)
        to_query = 1 / (1 + (incoming - to_candidate).clamp(min=0))
    beliefs = odds * to_query
    total = 1 + beliefs.sum(3, keepdim=True)
    # The Bethe estimate of each hypothesis's log-likelihood for the whole frame.
    fit = total.log().sum((2, 3)) + incoming.log1p().sum((2, 3)) - (to_candidate * to_query).log1p().sum((2, 3))
    weight = torch.softmax(fit + log_prior, dim=1)[..., None, None] / total
    return torch.cat([(beliefs * weight).sum(1), weight.sum(1)], dim=-1)


class _Layer(nn.Module):
    """Cross-attention from the queries to the candidates, self-attention among the queries, and a feed-forward net.

    The parts' names are keys in every model folder's weights. In cross-attention `ask`, `offer` and `read` project
    the queries, the keys and the output. In self-attention `confer` gives queries, keys and values, and `agree` the
    output. `think` is the feed-forward net.
    """

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(3))
        self.ask = nn.Linear(_WIDTH, _WIDTH)
        self.offer = nn.Linear(_WIDTH, _WIDTH)
        self.read = nn.Linear(_WIDTH + _PAIR_WIDTH, _WIDTH)
        self.confer = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.agree = nn.Linear(_WIDTH, _WIDTH)
        self.think = _mlp(_WIDTH, _WIDTH)

    def forward(
        self, query: torch.Tensor, candidate: torch.Tensor, pair: torch.Tensor, bias: torch.Tensor, real: torch.Tensor
    ) -> torch.Tensor:
        logits = self.ask(self.norms[0](query)) @ self.offer(candidate).transpose(1, 2) / _WIDTH + bias
        # The extra column lets a query attend to nothing.
        weight = torch.softmax(nn.functional.pad(logits, (0, 1), value=-1.0), dim=-1)[..., :-1]
        query = query + self.read(torch.cat([weight @ candidate, (weight[..., None] * pair).sum(2)], -1))
        q, k, v = self.confer(self.norms[1](query)).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        logits = q @ k.transpose(2, 3) / math.sqrt(_WIDTH / _HEADS)
        attended = torch.softmax(torch.where(real[:, None, None], logits, _NEVER), dim=-1) @ v
        query = query + self.agree(attended.transpose(1, 2).flatten(2))
        return query + self.think(self.norms[2](query))


def _student_t_cost(deviations: torch.Tensor) -> torch.Tensor:
    """The negative log-density of Student's t with 8 degrees of freedom. Its tails are heavy, since buoys swing."""
    return 4.5 * torch.log1p(deviations**2 / 8)


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 2 * outputs), nn.ReLU(), nn.Linear(2 * outputs, outputs))
