"""The most that a protocol may hold."""

FILE_BYTES = 200_000
CONDITIONS = 12
PHASES = 20
SCREENS_IN_A_PHASE = 10
ITEMS_IN_A_PHASE = 200
QUESTIONS = 100
QUESTIONS_ON_A_SCREEN = 20
OPTIONS = 30
SCALE_POINTS = 11
NAME_CHARACTERS = 32
OPTION_VALUE_CHARACTERS = 200

#: Of one answer to a `text` question, and to a `number` question.
TEXT_CHARACTERS = 2000
NUMBER_CHARACTERS = 15
#: In a text whose words people mark: each is a field of the form.
WORDS_TO_MARK = 1000

#: What the answers of one screen may take of a request, which the server caps at 1,100 fields
#: and 64 KB. The rest is for the form's own fields.
FORM_FIELDS = 1090
FORM_BYTES = 63_000
