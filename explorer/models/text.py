"""A model that reads text: causal, encoder-decoder, or an encoder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from explorer.core.errors import InputError
from explorer.models import shortcuts
from explorer.models.hooks import Layout, as_numpy, hooked, state_of
from explorer.models.model import Array, Patches, Prompts, Scores, Token, TokenRows, Written
from explorer.models.structure import quiet_transformers
from explorer.models.tokenizer import Rows, Tokenizer, padded
from explorer.models.torch_model import Batch, TorchModel
from explorer.models.twin import untrained_copy


class TextModel(TorchModel):
    def __init__(
        self,
        module: nn.Module,
        name: str,
        tokenizer: Any,
        head: nn.Module | None = None,
        private: bool = False,
    ) -> None:
        """`head(states, mask)` makes one embedding of each text."""
        super().__init__(module, name)
        self._tokenizer = Tokenizer(tokenizer, module, name)
        self._head, self._private, self.example = head, private, ["a b"]
        # XLNet keeps the batch on the second axis, and reads both ways although it can generate.
        self._xlnet = self._pretrained and self._module.config.model_type == "xlnet"
        self.kind = "encoder-decoder" if "decoder_input_ids" in self._keywords else "text encoder"
        self.can = "run", "text", "twin", "graph"
        if self._pretrained:
            self._describe_pretrained()
        if self._writes():
            self.kind = "causal" if self.kind == "text encoder" else self.kind
            self.can += ("generate",)
        self.can += ("embed",) if head else ()
        self._run_example()

    def tokens(self, text: str) -> list[Token]:
        return self._tokenizer.tokens(text)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return self._tokenizer.pieces(ids)

    def pixels(self, images: Any, resize: bool = True) -> Any:
        raise self._cannot("read images")

    def generate(
        self, inputs: Sequence[str], patch: Patches | None = None, tokens: int = 20
    ) -> list[str]:
        if "generate" not in self.can:
            return super().generate(inputs)
        with self._explaining():
            rows = self._tokenizer.encode(inputs if isinstance(inputs, str) else list(inputs))
        return [it.text for it in self._write(rows["input_ids"], patch or {}, tokens)]

    def prompts(self, prefix: Sequence[int] = ()) -> Prompts:
        return _Prompts(self, prefix)

    def encoder_output(self) -> str:
        if self.kind != "encoder-decoder" or not self._pretrained:
            return super().encoder_output()
        encoder = self._module.get_encoder()
        return str(next(path for path, it in self._module.named_modules() if it is encoder))

    def score(
        self, inputs: Sequence[str], outputs: Sequence[str], patch: Patches | None = None
    ) -> Scores:
        if "generate" not in self.can:
            return super().score(inputs, outputs)
        if isinstance(inputs, str) or isinstance(outputs, str) or len(inputs) != len(outputs):
            raise InputError("give a list of inputs, and a list with one output for each")
        with self._running():
            rows = self._tokenizer.encode(inputs)["input_ids"]
            if self.kind == "causal":
                targets = list(map(self._tokenizer.continuation, inputs, rows, outputs))
                for text, row, target in zip(inputs, rows, targets, strict=True):
                    self._tokenizer.check(text, row, len(target) - 1)
            else:
                targets = self._tokenizer.inner(text_target=list(outputs))["input_ids"]
            logits = self._logits_after(rows, [target[:-1] for target in targets], patch or {})
            totals, likeliest = [], []
            for its, target in zip(logits, targets, strict=True):
                chances = as_numpy(its[: len(target)].float().log_softmax(-1))
                totals.append(chances[np.arange(len(target)), target].sum())
                likeliest.append(chances.argmax(-1).tolist() == target)
        return Scores(np.array(totals), np.array(likeliest))

    def _write(self, rows: Rows, patch: Patches, tokens: int, **known: Any) -> list[Written]:
        """`known` is what transformers need not compute: a cache, or the encoder's output."""
        if tokens < 1:
            raise InputError("tokens: must be at least 1")
        decode, exact = self._tokenizer.inner.decode, self._pretrained
        with self._running():
            if self.kind == "causal":
                longest = max(rows, key=len)
                self._tokenizer.check(decode(longest), longest, tokens - 1)
                # Pads on the left shift the text, unless the model can be told its positions.
                exact &= "position_ids" in self._keywords or len(set(map(len, rows))) == 1
            new = (self._generate if exact else self._step_by_step)(rows, patch, tokens, **known)
        ended = map(self._until_end, new)
        return [Written(decode(row, skip_special_tokens=True), tuple(row)) for row in ended]

    def _generate(self, rows: Rows, patch: Patches, tokens: int, **known: Any) -> Rows:
        """Use transformers' own `generate`, so that the model's generation_config holds."""
        causal = self.kind == "causal"
        ids = padded(rows, self._tokenizer.pad, left=causal).to(self._device)
        mask = self._mask(rows)
        layout = self._continuing(rows)
        if causal and known:  # the first pass then holds only the rest of the prompts
            layout = Layout(len(rows))
        elif causal:
            mask, layout = mask.flip(1), replace(layout, left_padding=(~mask).sum(1))
        # A function is shown the whole sequence at every step, so then nothing can be cached.
        cached = not any(map(callable, patch.values()))
        with hooked(self._module, layout, (), patch, cached), quiet_transformers():
            output = self._module.generate(
                input_ids=ids,
                attention_mask=mask.long(),
                max_new_tokens=tokens,
                do_sample=False,
                num_beams=1,
                num_return_sequences=1,
                use_cache=cached,
                pad_token_id=self._tokenizer.pad,
                return_dict_in_generate=True,
                **known,
            )
        return list(output.sequences[:, ids.shape[1] if causal else 1 :].tolist())

    def _step_by_step(self, rows: Rows, patch: Patches, tokens: int, **unused: Any) -> Rows:
        new: Rows = [[] for _ in rows]
        while len(new[0]) < tokens and not all(self._ends & set(row) for row in new):
            for row, logits in zip(new, self._logits_after(rows, new, patch), strict=True):
                row.append(int(logits[-1].argmax()))
        return new

    def _logits_after(self, prompts: Rows, outputs: Rows, patch: Patches) -> list[Tensor]:
        """For each row, the logits that follow its prompt and then each token of its output."""
        if self.kind == "causal":
            whole = [prompt + output for prompt, output in zip(prompts, outputs, strict=True)]
            batch, starts = self._batch(whole), [len(prompt) - 1 for prompt in prompts]
        else:
            batch, starts = self._batch(prompts), [0] * len(prompts)
            begun = padded([[self._start, *output] for output in outputs], self._tokenizer.pad)
            batch.keywords["decoder_input_ids"] = begun.to(self._device)
        with hooked(self._module, self._continuing(prompts), (), patch):
            logits = state_of(self._main(self._module(*batch.arguments, **batch.keywords)))
        assert logits is not None
        rows = zip(logits, starts, outputs, strict=True)
        return [its[start : start + len(output) + 1] for its, start, output in rows]

    def _continuing(self, prompts: Rows) -> Layout:
        """The prompt of an encoder-decoder's decoder is its one start token."""
        begun = prompts if self.kind == "causal" else [[0]] * len(prompts)
        return Layout(len(prompts), prompt=self._mask(begun))

    def _batch(self, inputs: Any) -> Batch:
        if isinstance(inputs, Mapping):
            return super()._batch(inputs)
        encoded = self._tokenizer.encode(inputs)
        rows = encoded.pop("input_ids")
        ids, mask = padded(rows, self._tokenizer.pad), self._mask(rows)
        tensors = {name: padded(its, 0) for name, its in encoded.items() if name in self._keywords}
        if "attention_mask" in self._keywords:
            tensors["attention_mask"] = mask.long()
        elif self.kind != "causal" and not mask.all():
            raise InputError(
                f"{self.name} takes no attention_mask, so it would read the padding. "
                "Give it texts with equally many tokens"
            )
        if self.kind == "encoder-decoder" and self._needs_start():
            tensors["decoder_input_ids"] = torch.full((len(rows), 1), self._start)
        keywords: dict[str, Any] = {name: it.to(self._device) for name, it in tensors.items()}
        if self._pretrained:
            keywords["return_dict"] = True
            keywords |= {"use_cache": False} if "use_cache" in self._keywords else {}
        return Batch((ids.to(self._device),), keywords, Layout(len(rows), self._xlnet), mask)

    def _mask(self, rows: Rows) -> Tensor:
        return padded([[1] * len(row) for row in rows], 0).bool().to(self._device)

    def _embedding(self, batch: Batch, output: Any) -> Tensor | None:
        if self._head is None or batch.mask is None:
            return super()._embedding(batch, output)
        embedding: Tensor = self._head(output.last_hidden_state.float().cpu(), batch.mask.cpu())
        return embedding

    def _untrain(self) -> None:
        super()._untrain()
        self._head = self._head and untrained_copy(self._head)

    def _writes(self) -> bool:
        """A plain module does if it scores the vocabulary, and no token sees a later one."""
        if self._pretrained:
            return self._module.can_generate() and not self._xlnet
        with self._running():
            batch = self._batch([[0, 1], [0, 2]])
            logits = state_of(self._module(*batch.arguments, **batch.keywords))
        if logits is None or logits.ndim != 3 or logits.shape[2] < len(self._tokenizer.inner):
            return False
        return logits.shape[1] == 2 and torch.allclose(logits[0, 0], logits[1, 0], atol=1e-6)

    def _needs_start(self) -> bool:
        """A classifier like BART's feeds its decoder the text itself."""
        return not (self.labels or "QuestionAnswering" in type(self._module).__name__)

    @property
    def _start(self) -> int:
        configs = getattr(self._module, "generation_config", None), self._module.config
        starts = (getattr(config, "decoder_start_token_id", None) for config in configs)
        return next((it for it in starts if it is not None), self._tokenizer.pad)

    @property
    def _ends(self) -> set[int]:
        config = getattr(self._module, "generation_config", None)
        ends = config.eos_token_id if config else self._tokenizer.inner.eos_token_id
        return set() if ends is None else set(np.atleast_1d(ends).tolist())

    def _until_end(self, row: list[int]) -> list[int]:
        """Drop what pads a row after it has ended, while others in its batch went on."""
        ends = self._ends
        return row[: next((at + 1 for at, token in enumerate(row) if token in ends), None)]


class _Prompts(Prompts):
    """A causal model reads the prefix once, and keeps its keys and values."""

    def __init__(self, model: TextModel, prefix: Sequence[int]) -> None:
        self._model, self._module = model, model._module
        self.start, self._cache = 0, None
        self._cache_name = "cache" if "cache" in model._keywords else "past_key_values"
        cached = model.kind == "causal" and model._pretrained
        if prefix and cached and self._cache_name in model._keywords:
            with model._running():
                ids = torch.tensor([prefix], device=model._device)
                cache = self._module(ids, use_cache=True, **self._last(1)).get(self._cache_name)
            if shortcuts.is_plain_cache(cache):
                self.start, self._cache = len(prefix), cache

    def states(self, rows: TokenRows, layers: Sequence[str]) -> dict[str, Array]:
        with self._model._running():
            batch = self._batch(rows)
            with (
                hooked(self._module, batch.layout, layers, {}) as got,
                shortcuts.stopping_when(self._module, layers, lambda: got.keys() >= set(layers)),
            ):
                self._module(*batch.arguments, **batch.keywords)
            return {layer: as_numpy(got[layer]) for layer in layers}

    def write(self, rows: TokenRows, patch: Mapping[str, Array], tokens: int) -> list[Written]:
        patch, encoded = self._without_encoder(patch)
        known = self._known(len(rows)) | encoded
        return self._model._write(list(map(list, rows)), patch, tokens, **known)

    def would_write(
        self, rows: TokenRows, patch: Mapping[str, Array], outputs: TokenRows, tokens: int
    ) -> list[bool]:
        if not shortcuts.writes_the_likeliest(self._module):
            written = self.write(rows, patch, tokens)
            return [it.ids == tuple(output) for it, output in zip(written, outputs, strict=True)]
        with self._model._running():
            chosen = as_numpy(self._logits(rows, outputs, patch)).argmax(-1).tolist()
        return [its[: len(out)] == list(out) for its, out in zip(chosen, outputs, strict=True)]

    def score_each(
        self, row: Sequence[int], output: Sequence[int], patches: Mapping[str, Array]
    ) -> Iterator[Array]:
        blocks = self._model.layers
        with shortcuts.recording(self._module, blocks) as recorded:
            unpatched = self._score(row, output, {}, 1)
        for layer, states in patches.items():
            before = blocks[: blocks.index(layer) + 1] if layer in blocks else []
            with shortcuts.replaying(
                self._module, {it: recorded[it] for it in before}, len(states)
            ):
                patched = self._score(row, output, {layer: states}, len(states))
            yield patched - unpatched

    def _score(
        self, row: Sequence[int], output: Sequence[int], patch: Mapping[str, Array], count: int
    ) -> Array:
        with self._model._running():
            logits = self._logits([row] * count, [output] * count, patch).float()
            return as_numpy((logits[:, range(len(output)), output] - logits.logsumexp(-1)).sum(1))

    def _logits(self, rows: TokenRows, outputs: TokenRows, patch: Mapping[str, Array]) -> Tensor:
        """Teacher forcing: N × tokens × vocabulary, for each token of each output."""
        model, (patch, encoded) = self._model, self._without_encoder(patch)
        begun = padded([[0, *output[:-1]] for output in outputs], model._tokenizer.pad)
        if model.kind == "causal":
            ends = begun[:, 1:].tolist()
            batch = self._batch([[*row, *end] for row, end in zip(rows, ends, strict=True)])
        else:
            begun[:, 0], batch = model._start, self._batch(rows)
            batch.keywords["decoder_input_ids"] = begun.to(model._device)
        keywords = batch.keywords | encoded | self._last(begun.shape[1])
        layout = model._continuing([list(row[self.start :]) for row in rows])
        with hooked(self._module, layout, (), patch):
            logits = state_of(model._main(self._module(*batch.arguments, **keywords)))
        assert logits is not None
        return logits[:, -begun.shape[1] :]

    def _without_encoder(
        self, patch: Mapping[str, Array]
    ) -> tuple[Mapping[str, Array], dict[str, Any]]:
        """An encoder whose output is patched need not run. Return the patch and the keywords."""
        model = self._model
        two_parts = model.kind == "encoder-decoder" and model._pretrained
        if not two_parts or list(patch) != [encoder := model.encoder_output()]:
            return patch, {}
        from transformers.modeling_outputs import BaseModelOutput

        return {}, {"encoder_outputs": BaseModelOutput(model._sent(patch[encoder]))}

    def _batch(self, rows: TokenRows) -> Batch:
        """The mask covers the prefix too, and the ids do not."""
        batch = self._model._batch(rows)
        keywords = batch.keywords | self._known(len(rows))
        keywords |= {"use_cache": True} if self.start else {}
        return Batch((batch.arguments[0][:, self.start :],), keywords, batch.layout)

    def _known(self, count: int) -> dict[str, Any]:
        if self._cache is None:
            return {}
        return {self._cache_name: shortcuts.repeated_cache(self._cache, count)}

    def _last(self, count: int) -> dict[str, int]:
        """Ask for the logits of the last tokens alone, where the model can be asked."""
        return {"logits_to_keep": count} if "logits_to_keep" in self._model._keywords else {}
