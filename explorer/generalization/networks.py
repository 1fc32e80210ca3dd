"""The autoencoders of Xu, Niethammer and Raffel (2022): convolutions around a bottleneck.

The bottleneck is a Gaussian code (β-VAE: Higgins et al., 2017; β-TCVAE: Chen et al., 2018), or a
message that a speaker sends to a listener.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from explorer.generalization.settings import VERSION, ModelSettings

Terms = dict[str, Tensor]

_LOG_2PI = math.log(2 * math.pi)
_SPREAD, _RELUCTANCE_TO_END = 2.5, 4  # of a steadied speaker's logits


class Network(nn.Module):
    """What training and evaluation ask of an autoencoder. Images are bytes (B, H, W, C)."""

    def loss(self, images: Tensor) -> tuple[Tensor, Terms]:
        """Return the loss and its terms, in nats per image."""
        raise NotImplementedError

    def taps(self, images: Tensor) -> dict[str, Tensor]:
        """Return the features (B, width) at each tap, of which one is "latent"."""
        raise NotImplementedError

    def decode(self, latent: Tensor) -> Tensor:
        """Return the logit of each pixel (B, C, H, W)."""
        raise NotImplementedError

    def redraw(self, images: Tensor) -> Tensor:
        return self.decode(self.taps(images)["latent"])


class Autoencoder(Network):
    """images → `see` → pre → `bottleneck.code` → latent → `bottleneck.expand` → post → `draw`."""

    def __init__(self, settings: ModelSettings, colours: int, version: int = VERSION) -> None:
        super().__init__()
        side, channels, *_ = settings.architecture
        sizes = list(pairwise((colours, *channels)))
        self.inner = channels[-1], side >> len(channels), side >> len(channels)
        self.encoder = _chain([nn.Conv2d(a, b, 4, 2, 1) for a, b in sizes])
        width = math.prod(self.inner)
        self.bottleneck: Language | Gaussian = (
            Language(settings, width, version)
            if settings.model == "language"
            else Gaussian(settings, width)
        )
        layers = [nn.ConvTranspose2d(b, a, 4, 2, 1) for a, b in reversed(sizes)]
        self.decoder = _chain(layers)
        if settings.preset == "quick" and layers[-1].bias is not None:
            nn.init.constant_(layers[-1].bias, -2)  # most pixels are dark

    def see(self, pixels: Tensor) -> Tensor:
        pre: Tensor = self.encoder(pixels)
        return pre.relu().flatten(1)

    def draw(self, post: Tensor) -> Tensor:
        """The logit of each pixel."""
        grid = post.relu().view(-1, *self.inner).contiguous(memory_format=torch.channels_last)
        logits: Tensor = self.decoder(grid)
        return logits

    def taps(self, images: Tensor) -> dict[str, Tensor]:
        """Return the features before, at and after the bottleneck, without noise."""
        latent = self.bottleneck.code(pre := self.see(as_pixels(images)))
        return {"pre": pre, "latent": latent, "post": self.bottleneck.expand(latent)}

    def decode(self, latent: Tensor) -> Tensor:
        return self.draw(self.bottleneck.expand(latent))

    def loss(self, images: Tensor) -> tuple[Tensor, Terms]:
        pixels = as_pixels(images)
        post, penalty, terms = self.bottleneck(self.see(pixels))
        error = reconstruction_error(self.draw(post), pixels)
        return error + penalty, {"Reconstruction": error, **terms}


def reconstruction_error(logits: Tensor, pixels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, pixels, reduction="sum") / len(
        pixels
    )


def as_pixels(images: Tensor) -> Tensor:
    """Turn bytes (B, H, W, C) into floats (B, C, H, W) from 0 to 1.

    They keep their memory order, in which convolutions are fastest.
    """
    return (images / 255).permute(0, 3, 1, 2)


def as_images(logits: Tensor) -> Tensor:
    return (255 * logits.sigmoid()).round().byte().permute(0, 2, 3, 1).contiguous()


class Gaussian(nn.Module):
    def __init__(self, settings: ModelSettings, width: int) -> None:
        super().__init__()
        self.beta, self.decomposed = settings.beta, settings.model == "tcvae"
        widths, latents = (width, *settings.architecture.widths), settings.latents
        self.narrow = _chain([nn.Linear(*pair) for pair in pairwise((*widths, 2 * latents))])
        self.widen = _chain([nn.Linear(*pair) for pair in pairwise((latents, *widths[::-1]))])

    def code(self, pre: Tensor) -> Tensor:
        mean: Tensor = self.narrow(pre).chunk(2, 1)[0]
        return mean

    def expand(self, latent: Tensor) -> Tensor:
        post: Tensor = self.widen(latent)
        return post

    def forward(self, pre: Tensor) -> tuple[Tensor, Tensor, Terms]:
        mean, log_variance = self.narrow(pre).chunk(2, 1)
        z = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        if not self.decomposed:
            kl = (mean.square() + log_variance.exp() - log_variance - 1).sum() / (2 * len(pre))
            return self.expand(z), self.beta * kl, {"KL": kl}
        mi, tc, kl = decompose(z, mean, log_variance)
        terms = {"Mutual information": mi, "Total correlation": tc, "Dimension-wise KL": kl}
        return self.expand(z), mi + self.beta * tc + kl, terms


def decompose(z: Tensor, mean: Tensor, log_variance: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The KL term as mutual information + total correlation + dimension-wise KL.

    Minibatch-weighted sampling divides each sum over the batch by B·N. That adds constants:
    log N to the first term, (d − 1)·log N to the second and −d·log N to the third. Dividing by B
    alone leaves them out, and gives the same gradients.
    """
    distances = (z[:, None] - mean).square() * (-log_variance).exp()  # (B, B, d)
    densities = -0.5 * (distances + log_variance + _LOG_2PI)  # log q(z_i | x_j) by dimension
    joint, log_batch = densities.sum(2), math.log(len(z))
    posterior = joint.diagonal().mean()
    aggregate = joint.logsumexp(1).mean() - log_batch
    product = (densities.logsumexp(1) - log_batch).sum(1).mean()
    prior = -0.5 * (z.square() + _LOG_2PI).sum(1).mean()
    return posterior - aggregate, aggregate - product, product - prior


class Language(nn.Module):
    """A bottleneck whose code is a row of tokens. The first 0 ends it, and only 0s follow.

    Left alone, a small speaker comes to say the same few tokens whatever it sees, and its softmax
    saturates. So the quick preset's is steadied: its states are standardised over the batch, its
    logits have a fixed spread, and at first it chooses a word by its likeness to the state.

    In version 1, which older projects hold, the speaker is not steadied, and the listener does not
    hear an end token after a message of full length.
    """

    def __init__(self, settings: ModelSettings, width: int, version: int = VERSION) -> None:
        super().__init__()
        quick, hidden = settings.preset == "quick", settings.architecture.hidden
        self.extra_end_tokens, self.steadied = int(version > 1), quick and version > 1
        self.first_token = int(settings.fixed_length)  # then 0 is never said
        norm = _BatchNorm if self.steadied else nn.LayerNorm if quick else nn.Identity
        self.prompt = nn.Sequential(nn.Linear(width, hidden), norm(hidden))
        self.start = nn.Parameter(torch.zeros(hidden))
        self.words = nn.Parameter(nn.init.normal_(torch.empty(settings.vocabulary, hidden)))
        self.speaker = nn.LSTMCell(hidden, hidden)
        self.places = nn.ModuleList(
            _BatchNorm(hidden, affine=False) if self.steadied else nn.Identity()
            for _ in range(settings.message_length)
        )
        self.choose = nn.Linear(hidden, settings.vocabulary - self.first_token)
        self.listener = nn.LSTM(hidden, hidden)
        self.widen = nn.Linear(hidden, width)
        if quick and not self.words.is_meta:
            for name, weight in self.named_parameters():
                if "bias_ih" in name:  # open forget gates, or the image fades after a few tokens
                    weight.data[hidden : 2 * hidden] += 2
            if self.steadied:
                self.choose.weight.data = self.words.data[self.first_token :] / (3 * hidden) ** 0.5

    def speak(self, pre: Tensor, noisy: bool) -> Tensor:
        """One-hot tokens (T, B, vocabulary), by straight-through Gumbel-softmax if `noisy`."""
        cell = self.prompt(pre)
        state, word = (torch.zeros_like(cell), cell), self.start.expand_as(cell)
        words, tokens = self.words[self.first_token :], []
        offsets = pre.new_zeros(len(self.places), len(pre), len(words))
        if noisy:
            offsets = -offsets.uniform_().clamp_(min=1e-30).log_().neg_().log_()
        if self.steadied and not self.first_token:  # or noise would cut most messages short
            offsets[..., 0] -= _RELUCTANCE_TO_END
        for norm, offset in zip(self.places, offsets, strict=True):
            state = self.speaker(word, state)
            logits = self.choose(norm(state[0]))
            if self.steadied:
                logits = _SPREAD * functional.layer_norm(logits, logits.shape[1:])
            soft = (logits + offset).softmax(1)
            hard = torch.zeros_like(soft).scatter_(1, soft.argmax(1, keepdim=True), 1)
            tokens.append(soft + (hard - soft).detach() if noisy else hard)
            word = tokens[-1] @ words
        return functional.pad(torch.stack(tokens), (self.first_token, 0))

    def listen(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Read a message. Return the features after its end token, and its length before that."""
        ending = self.words[0].expand(self.extra_end_tokens, tokens.shape[1], -1)
        states = self.listener(torch.cat([tokens @ self.words, ending]))[0]  # (T + 1, B, hidden)
        going = (tokens[..., 0].detach() < 0.5).cumprod(0).sum(0)
        last = going.clamp(max=len(states) - 1)[None, :, None].expand(1, *states.shape[1:])
        return self.widen(states.gather(0, last)[0]), going

    def code(self, pre: Tensor) -> Tensor:
        tokens = self.speak(pre, noisy=False).argmax(2).T
        return tokens * (tokens > 0).cumprod(1)

    def expand(self, latent: Tensor) -> Tensor:
        every = torch.arange(len(self.words), device=latent.device)
        return self.listen((latent.T[..., None] == every).float())[0]

    def forward(self, pre: Tensor) -> tuple[Tensor, float, Terms]:
        post, lengths = self.listen(self.speak(pre, noisy=True))
        return post, 0.0, {"Message length": lengths.float().mean()}


class _BatchNorm(nn.BatchNorm1d):
    """A batch of one has no spread, and is standardised as in evaluation."""

    def forward(self, input: Tensor) -> Tensor:
        learns = self.training and len(input) > 1
        usual = self.running_mean, self.running_var
        return functional.batch_norm(input, *usual, self.weight, self.bias, learns)


def _chain(layers: Sequence[nn.Module]) -> nn.Sequential:
    """Put layers in sequence, with a ReLU between each two."""
    return nn.Sequential(*[each for layer in layers for each in (nn.ReLU(True), layer)][1:])
