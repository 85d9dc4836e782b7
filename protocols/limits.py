"""The most that a protocol, or any other TOML file, may hold."""

TOML_BYTES = 1_000_000
TOML_DEPTH = 10
TOML_KEY_PARTS = 10
TOML_DIGITS = 100
#: Of one text in a TOML file, and of consent.md. Each "[" may begin a link, whose end the
#: Markdown parser searches for, and whose address it may write out again.
MARKDOWN_CHARACTERS = 100_000
MARKDOWN_BRACKETS = 1000

#: The rest are a protocol's.
FILE_BYTES = 200_000
FACTORS = 5
CONDITIONS = 36
#: Of a `wait` or a `time_limit`.
SCREEN_SECONDS = 3600
PHASES = 20
SCREENS_IN_A_PHASE = 10
ITEMS_IN_A_PHASE = 200
QUESTIONS = 100
#: Of `[analysis] by`, and of `secondary`.
SPLITS = 10
SECONDARY = 100
QUESTIONS_ON_A_SCREEN = 20
OPTIONS = 30
SCALE_POINTS = 11
#: What people share among the labels.
SHARED_POINTS = 100
NAME_CHARACTERS = 32
OPTION_VALUE_CHARACTERS = 200

#: Of one answer to a `text` question, and to a `number` question.
TEXT_CHARACTERS = 2000
NUMBER_CHARACTERS = 15
#: Of a chat, whose messages are as long as a `text` answer.
TURNS = 20
TRIES_A_TURN = 3
REPLY_TOKENS = 4000
#: In a text whose words people mark: each is a field of the form.
WORDS_TO_MARK = 1000

#: What the answers of one screen may take of a request, which the server caps at 1,100 fields
#: and 64 KB. The rest is for the form's own fields.
FORM_FIELDS = 1090
FORM_BYTES = 63_000
