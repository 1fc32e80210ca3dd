"""A random text encoder whose tokenizer knows the words of the shipped sentences."""

import re

import tokenizers
import torch
import transformers as hf

from explorer.graphs.settings import EXAMPLE_TEXT
from explorer.roles.language.template import shipped


def reader():
    words = dict.fromkeys(
        re.findall(r"\w+|\W", shipped("sentences").model_dump_json() + EXAMPLE_TEXT)
    )
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", *words])}
    inner = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        module = hf.BertModel(
            hf.BertConfig(vocab_size=len(vocabulary), intermediate_size=32, **sizes)
        )
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
    return module.eval(), hf.PreTrainedTokenizerFast(tokenizer_object=inner, **special)


def save_reader(folder):
    for part in reader():
        part.save_pretrained(folder)
    return folder
