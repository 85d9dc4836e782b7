"""A question that is a conversation with a served model."""

from collections.abc import Sequence

from pydantic import Field

from protocols import limits
from protocols.conversation import Conversation, exchanges_in, transcript
from protocols.errors import BadAnswer
from protocols.question import Say
from protocols.question_types.text import Text
from protocols.records import Records
from protocols.simulated import Habits
from protocols.values import Markdown

MESSAGES = (
    "Which answer would you give, and why?",
    "How sure are you?",
    "What speaks against that?",
    "Can you say that more simply?",
)


class Chat(Text):
    """Its answer is the transcript, which the server builds from the turns that it has stored."""

    model: str = ""
    system: Markdown = ""
    turns: int = Field(5, ge=1, le=limits.TURNS)
    max_tokens: int = Field(500, ge=1, le=limits.REPLY_TOKENS)

    takes = ()
    measures = ("turns",)

    @property
    def conversation(self) -> Conversation:
        return Conversation(self.model, self.system, self.turns, self.max_tokens)

    def fault(self) -> str | None:
        if not self.model:
            return 'a chat needs `model`, as in model = "llama" for [models.llama] in study.toml'
        try:
            _ = self.conversation.fields
        except ValueError as error:
            return str(error)
        return None

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        """Return the transcript of these messages before any reply, as a preview needs."""
        if not values:
            raise BadAnswer("Please send a message before you go on.")
        return transcript({"message": text, "reply": None, "tries": 1} for text in values)

    def recalled(self, answer: str, records: Records) -> list[str]:
        return [exchange["message"] for exchange in exchanges_in(answer)]

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        """Return the messages that a simulated worker sends, one after another."""
        return habits.rng.choices(MESSAGES, k=round(habits.along(1, self.turns, usual=0.3)))

    def codebook_values(self, say: Say) -> str:
        return "The transcript, as a JSON list of each turn's message, reply and tries"
