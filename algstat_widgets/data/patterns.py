"""The headers and labels that have a conventional meaning. Use each with `fullmatch`."""

import re


def _compile_label_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})[.:]?", re.IGNORECASE)


_TOTAL = (
    r"(?:(?:grand|row|column|col|sub)[ _-]?)?(?:totals?|sums?)(?: ?\(.*\))?"
    r"|totale|totaal|totaux|summe|gesamt|insgesamt|gesamtergebnis|suma|somme|total général|σ|∑"
)
_SI_UNIT = r"[kcdmµμnp]?(?:[mgsl]|mol)[²³23]?"

EMPTY = re.compile("")
TOTAL = _compile_label_pattern(_TOTAL)
MAYBE_TOTAL = _compile_label_pattern(rf"{_TOTAL}|all|overall|n|.* total|total .*|")
SUMMARY = _compile_label_pattern(
    rf"{_TOTAL}|mean|average|median|sd|std|stdev|min|max|mittelwert|moyenne"
)
COUNT = _compile_label_pattern(
    r"(?:counts?|freq|frequency|n|anzahl|häufigkeit|effectifs?|frecuencia)( ?\(n\))?"
)
PERCENTAGE = _compile_label_pattern(
    r".*%.*|(?:.*[ _])?(?:percent|percentage|pct|proportion|prop|share)(?:[ _].*)?"
)
IDENTIFIER = _compile_label_pattern(r"#|id|.*[ _.]id|index|obs|rownames|unnamed: 0|")
VARIABLE = _compile_label_pattern(
    r"(?:.*[ _.])?(?:dose|conc|concentration|age|year|month|week|day|hour|time|group|class|grade"
    r"|stage|level|score|rating|size|number|code|type|site|treatment|value|[xk])s?(?:[ _.(].*)?"
)
LEVEL = _compile_label_pattern(
    r"yes|no|(?:fe)?males?|(?:wo)?men|ill|well|dead|alive|cases|controls|low|high"
)
CHECK_MARK = _compile_label_pattern(r"[xy1✓✔*]|yes|true")
MISSING = _compile_label_pattern(r"|na|n/a|#[a-z/0]+[!?]|#n/a|nan|null|none|missing|[-–—.?]")
NOT_AVAILABLE = _compile_label_pattern(r"|na|n/a|#[a-z/0]+[!?]|#n/a|nan")
BAD_NUMBER = _compile_label_pattern(r"[-+]?inf(?:inity)?|#[a-z/0]+[!?]|[<>][^>]*|bdl|n\.?d|\d+o\d*")
UNIT = _compile_label_pattern(
    rf"[(\[]\D*[)\]]|:?[-–—]*:?|%|units?|{_SI_UNIT}(?:/{_SI_UNIT})?|min|years|°[cf]"
)
NOTE_SHEET = _compile_label_pattern(
    r"read ?me|notes?|info|about|meta ?data|code ?book|legend|sources?|hinweise"
)
NODE_SHEET = _compile_label_pattern(r"nodes|vertices|attributes")
COMMENT = _compile_label_pattern(r"(?:#(?![a-z/0]+[!?]|n/a)|%(?: |$)|\*|```|sources?:|notes?:).*")
LOWER = _compile_label_pattern(r"(?:bin[ _])?(?:lower|low|from|left|start|min)(?:[ _].*)?")
UPPER = _compile_label_pattern(r"(?:bin[ _])?(?:upper|high|to|right|end|max)(?:[ _].*)?")
SOURCE = _compile_label_pattern(
    r"(?:# ?)?(?:source|src|from|sender|ego|tail|von)(?:[ _]?node)?(?:[ _]?id)?"
)
TARGET = _compile_label_pattern(
    r"(?:target|dst|to|receiver|recipient|alter|head|nach)(?:[ _]?node)?(?:[ _]?id)?"
)
NODE = _compile_label_pattern(
    r"(?:node|vertex|actor|person|name|id|gene|protein|user|friend)[ _]?[12ab]?|v[12]"
)
WEIGHT = _compile_label_pattern(r"weights?|value|strength|counts?|n")
