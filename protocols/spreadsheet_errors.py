"""What a spreadsheet leaves of a value, such as a text that began with "=", "-" or "@".

Excel writes its errors in the language of its menus. A pattern would also catch hashtags.
"""

_BY_LANGUAGE = {
    "English": "#DIV/0! #ERROR! #N/A #NAME? #NULL! #NUM! #REF! #VALUE! #SPILL! #CALC!",
    "German": "#NV #WERT! #BEZUG! #ZAHL! #ÜBERLAUF! #KALK!",
    "French": "#NOM? #VALEUR! #NOMBRE! #NUL!",
    "Spanish": "#¡DIV/0! #N/D #¿NOMBRE? #¡NULO! #¡NUM! #¡REF! #¡VALOR!",
    "Portuguese": "#NOME? #VALOR! #NÚM! #NULO!",
    "Italian": "#VALORE! #RIF! #NULLO!",
    "Dutch": "#DEEL/0! #N/B #NAAM? #LEEG! #GETAL! #VERW! #WAARDE!",
    "Polish": "#DZIEL/0! #N/D! #NAZWA? #LICZBA! #ADR! #ARG!",
    "Russian": "#ДЕЛ/0! #Н/Д #ИМЯ? #ПУСТО! #ЧИСЛО! #ССЫЛКА! #ЗНАЧ!",
    "Swedish": "#DIVISION/0! #NAMN? #REFERENS! #VÄRDEFEL!",
    "Danish and Norwegian": "#I/T #NAVN? #VÆRDI! #VERDI!",
}
SPREADSHEET_ERRORS = tuple(" ".join(_BY_LANGUAGE.values()).lower().split())


def is_empty_cell(cell: str) -> bool:
    """Say whether a cell of a table of texts holds nothing, or only an error. NA is a text."""
    return cell.strip().lower() in ("", *SPREADSHEET_ERRORS)
