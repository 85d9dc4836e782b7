"""A prompt in a model's chat template, up to the place where the reply's content goes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from explain import prompts

# It is the day that Llama 3's templates print when they have no clock.
DATE = datetime(2024, 7, 26, tzinfo=UTC)
_DATE_CODES = "aAbBcdDeFHIjmMpSTuwxXyYzZ"
_CONTENT = "THE-CONTENT-OF-THE-REPLY"
_OPEN_REASONING = re.compile(r"(?i)[<\[](\w+:)?(think|thinking|thought|reasoning)[>\]](?=\s*\Z)")
_ADVICE = "Correct the tokenizer's `chat_template`, or leave it out with `chat` set to false"


@dataclass(frozen=True)
class Templated:
    prompt: str
    # Each way in which `prompt` differs from what transformers gives for generating a reply.
    adjustments: list[str]


class _TemplateError(ValueError):
    pass


def in_chat_template(tokenizer: Any, prompt: str, *, is_causal: bool) -> Templated:
    """Make the prompt a user's turn, as a string or else as typed content."""
    try:
        return _Chat(tokenizer, prompt, is_typed=False).templated(is_causal)
    except _TemplateError as fault:
        try:
            return _Chat(tokenizer, prompt, is_typed=True).templated(is_causal)
        except _TemplateError as typed_fault:
            causes = "; as typed content, ".join(dict.fromkeys(map(str, (fault, typed_fault))))
            raise ValueError(
                f"the model's chat template cannot take the prompt: {causes}. {_ADVICE}"
            ) from None


@dataclass(frozen=True)
class _Chat:
    tokenizer: Any
    prompt: str
    is_typed: bool

    def templated(self, is_causal: bool) -> Templated:
        asked = self._render(self.prompt)
        if prompts.fields(asked) != prompts.fields(self.prompt):
            raise _TemplateError("it leaves {text} out, or changes or repeats it")
        if self.is_typed and repr(self._content(self.prompt)) in asked:
            raise _TemplateError("it prints a Python list")
        # An encoder-decoder's reply is no continuation of its prompt.
        whole = self._up_to_content(asked) if is_causal else asked
        made = {
            "typed content": self.is_typed,
            "a fixed date": asked != self._render(self.prompt, date=DATE.replace(2001, 2, 3, 4)),
            "the reply's opening completed": whole != asked,
        }
        return Templated(whole, [name for name, is_made in made.items() if is_made])

    def _up_to_content(self, asked: str) -> str:
        """Add what a model must write before its answer: a header, or the end of its reasoning."""
        try:
            answered, found, _ = self._render(self.prompt, _CONTENT).partition(_CONTENT)
        except _TemplateError:
            answered, found = "", ""
        whole = answered if found and answered.startswith(asked) else asked
        # DeepSeek-R1's template opens <think> for a new reply, and drops it from finished ones.
        if tag := _OPEN_REASONING.search(whole):
            return f"{whole}\n{tag[0][0]}/{tag[0][1:]}\n\n"
        return whole

    def _content(self, text: str) -> Any:
        return [{"type": "text", "text": text}] if self.is_typed else text

    def _render(self, *texts: str, date: datetime = DATE) -> str:
        turns = [
            {"role": role, "content": self._content(text)}
            for role, text in zip(("user", "assistant"), texts, strict=False)
        ]
        try:
            return self.tokenizer.apply_chat_template(
                turns,
                chat_template=_stopped_clock(date) + self.tokenizer.get_chat_template(),
                tokenize=False,
                add_generation_prompt=len(turns) == 1,
                enable_thinking=False,
            )
        except Exception as error:  # A template is a program, and can fail in any way.
            cause = str(error).strip().split("\n")[0]
            raise _TemplateError(f'it raises "{cause}"') from error


def _stopped_clock(date: datetime) -> str:
    """Write a macro to hide `strftime_now`, since transformers passes a template no function."""
    values = {f"%{letter}": date.strftime(f"%{letter}") for letter in _DATE_CODES}
    values |= {f"%-{code[1]}": value.lstrip("0") or "0" for code, value in values.items()}
    filters = "".join(f'|replace("{code}", "{value}")' for code, value in values.items())
    return "{% macro strftime_now(format) %}{{ format" + filters + " }}{% endmacro %}\n"
