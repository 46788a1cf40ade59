"""Each trainer's columns, and the lines that its config needs."""

import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from maze_explorer.errors import MazeExplorerError
from maze_explorer.prompting.prompt import ChatPrompt, Message

_REWARDS_FILE = Path(__file__).resolve().parents[1] / "rewards.py"
_USUAL_BATCH = 128
"""EasyR1's example divides this many rows among 8 GPUs in whole micro-batches."""
_STEPS_AN_EPOCH = 4
_EASYR1_BATCHED_TOKENS = 8192
_MARK = "<image>"


@dataclass(frozen=True)
class Row:
    task: str
    split: str
    index: int
    prompt: ChatPrompt
    pngs: Sequence[bytes]
    """Those of the shots, and then its own."""

    @property
    def marked_messages(self) -> list[Message]:
        """With the mark that verl and EasyR1 replace by a picture."""
        turns = list(self.prompt.turns())
        if self.pngs and any(_MARK in text for _, text, _ in turns):
            raise MazeExplorerError(
                f"The trainer takes {_MARK} for a picture. Leave it out of your own text."
            )
        return [{"role": role, "content": _MARK * bool(shown) + text} for role, text, shown in turns]

    @property
    def images_column(self) -> dict[str, Any]:
        """A text row has none, since EasyR1 takes the column itself for a sign of pictures."""
        return {"images": [{"bytes": png} for png in self.pngs]} if self.pngs else {}


@dataclass(frozen=True)
class Setup:
    """What a config is made from. Lengths are in tokens."""

    train: Path
    validation: Path | None
    train_rows: int
    prompt_length: int
    reply_length: int

    def batch(self, usual: int) -> int:
        """At most the trainer's `usual` size. A power of two, which its GPUs and mini-batches divide.

        verl and EasyR1 drop each epoch's last, partial batch, so that must be a small part of the rows.
        """
        most = min(usual, self.train_rows, max(_USUAL_BATCH, self.train_rows // _STEPS_AN_EPOCH))
        return 1 << most.bit_length() - 1


class Format(ABC):
    takes_turns = True
    """Whether a row can have messages before its own."""

    @abstractmethod
    def columns(self, row: Row) -> dict[str, Any]: ...

    @abstractmethod
    def config(self, setup: Setup) -> str: ...

    def metadata(self, columns: Mapping[str, Any]) -> dict[str, str]:
        """For the Parquet file's schema."""
        return {}


class Verl(Format):
    def columns(self, row: Row) -> dict[str, Any]:
        return {
            "data_source": f"maze_explorer/{row.task}",
            "prompt": row.marked_messages,
            **row.images_column,
            "ability": row.task,
            "reward_model": {"style": "rule", "ground_truth": row.prompt.ground_truth},
            "extra_info": {"split": row.split, "index": row.index, **row.prompt.id},
        }

    def config(self, setup: Setup) -> str:
        overrides = {
            "data.train_files": setup.train,
            # It needs a file even where it does not validate.
            "data.val_files": setup.validation or setup.train,
            "data.train_batch_size": setup.batch(1024),
            "actor_rollout_ref.actor.ppo_mini_batch_size": setup.batch(256),
            "data.max_prompt_length": setup.prompt_length,
            "data.max_response_length": setup.reply_length,
            "reward.custom_reward_function.path": _REWARDS_FILE,
            "reward.custom_reward_function.name": "verl_reward",
        }
        if setup.validation is None:
            overrides |= {"trainer.val_before_train": False, "trainer.test_freq": -1}
        return " \\\n".join(f"{key}={_for_hydra(str(value))}" for key, value in overrides.items())


class EasyR1(Format):
    takes_turns = False

    def columns(self, row: Row) -> dict[str, Any]:
        (message,) = row.marked_messages
        return {"problem": message["content"], "answer": row.prompt.ground_truth, **row.images_column}

    def config(self, setup: Setup) -> str:
        data = {
            "train_files": str(setup.train),
            "val_files": str(setup.validation or setup.train),
            "prompt_key": "problem",
            "answer_key": "answer",
            "image_key": "images",
            # The example config appends an instruction that asks for another form of answer.
            "format_prompt": None,
            "max_prompt_length": setup.prompt_length,
            "max_response_length": setup.reply_length,
            "rollout_batch_size": setup.batch(512),
        }
        actor = {"global_batch_size": setup.batch(_USUAL_BATCH)}
        if setup.train_rows < _USUAL_BATCH:
            actor |= {f"micro_batch_size_per_device_for_{use}": 1 for use in ("update", "experience")}
        worker = {"actor": actor, "reward": {"reward_function": f"{_REWARDS_FILE}:easyr1_reward"}}
        if (tokens := setup.prompt_length + setup.reply_length) > _EASYR1_BATCHED_TOKENS:
            worker["rollout"] = {"max_num_batched_tokens": tokens}
        config: dict[str, Any] = {"data": data, "worker": worker}
        if setup.validation is None:
            config["trainer"] = {"val_before_train": False, "val_freq": -1}
        return yaml.safe_dump(config, sort_keys=False, allow_unicode=True).rstrip()


class Trl(Format):
    def columns(self, row: Row) -> dict[str, Any]:
        turns, name = list(row.prompt.turns()), f"{row.split}-{row.index:06}"
        messages: list[Message] = [{"role": role, "content": text} for role, text, _ in turns]
        pictures: dict[str, Any] = (
            {"image": {"bytes": row.pngs[0], "path": f"{name}.png"}} if row.pngs else {}
        )
        if len(row.pngs) > 1:
            # Unless each has its place marked, TRL puts them all into the first message.
            for message, (_, text, shown) in zip(messages, turns, strict=True):
                message["content"] = [*[{"type": "image"}] * bool(shown), {"type": "text", "text": text}]
            pictures = {
                "images": [{"bytes": png, "path": f"{name}-{at}.png"} for at, png in enumerate(row.pngs)]
            }
        return {"prompt": messages, **pictures, "ground_truth": row.prompt.ground_truth}

    def metadata(self, columns: Mapping[str, Any]) -> dict[str, str]:
        """TRL needs pictures, and `datasets` decodes a column only if this declares it as such."""
        kinds = {"image": {"_type": "Image"}, "images": [{"_type": "Image"}]}
        features = {name: kind for name, kind in kinds.items() if name in columns}
        return {"huggingface": json.dumps({"info": {"features": features}})} if features else {}

    def config(self, setup: Setup) -> str:
        """By default, a step takes one row for each device, which fits any dataset."""
        files = {"train_dataset": setup.train, "eval_dataset": setup.validation}
        datasets = "\n".join(
            f'    {name}=load_dataset("parquet", data_files={str(file)!r}, split="train"),'
            for name, file in files.items()
            if file
        )
        return f"""\
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from maze_explorer.integrations.rewards import trl_reward

trainer = GRPOTrainer(
    model=model,
    reward_funcs=trl_reward,
    args=GRPOConfig(max_completion_length={setup.reply_length}),
{datasets}
)"""


FORMATS: Mapping[str, Format] = {"verl": Verl(), "easyr1": EasyR1(), "trl": Trl()}


def _for_hydra(value: str) -> str:
    """Hydra parses the value again after the shell has."""
    is_plain = re.fullmatch(r"[\w/.-]+", value, re.ASCII)
    return value if is_plain else shlex.quote(json.dumps(value, ensure_ascii=False))
