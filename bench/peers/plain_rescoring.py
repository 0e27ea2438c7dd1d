"""Rescoring a list of readings the usual way: whole sentences through `transformers`."""

import torch
import transformers


class Causal:
    def __init__(self, name):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.tokenizer.pad_token = self.tokenizer.eos_token
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="auto")

    @torch.inference_mode()
    def costs(self, texts):
        opened = [self.tokenizer.bos_token + text + "." for text in texts]
        batch = self.tokenizer(opened, return_tensors="pt", padding=True, add_special_tokens=False)
        logits = self.model(**batch).logits[:, :-1].float().log_softmax(-1)
        each = logits.gather(2, batch.input_ids[:, 1:, None])[..., 0]
        return (-each * batch.attention_mask[:, 1:]).sum(1).tolist()


class Masked:
    """Masks one token at a time, and only those that some other reading lacks.

    Its output layer, which is larger than the rest of XLM-R, is run for those alone.
    """

    def __init__(self, name):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForMaskedLM.from_pretrained(name, dtype="auto")

    @torch.inference_mode()
    def costs(self, texts):
        rows = [self.tokenizer(text + ".").input_ids for text in texts]
        shared = set.intersection(*map(set, rows))
        return [
            self._cost(row, [at for at, t in enumerate(row) if t not in shared]) for row in rows
        ]

    def _cost(self, row, places):
        if not places:
            return 0.0
        batch, each = torch.tensor([row] * len(places)), range(len(places))
        batch[each, places] = self.tokenizer.mask_token_id
        hidden = self.model.base_model(batch).last_hidden_state[each, places]
        logits = self.model.lm_head(hidden).log_softmax(-1)
        return -logits[each, [row[at] for at in places]].sum().item()
