"""The words that stand for a missing value or for a unit."""

import re
from string import ascii_lowercase

# Spreadsheets' and SPSS's error values are missing wherever they stand.
ERROR_VALUES = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#WERT!", "#ZAHL!", "#BEZUG!", "#N/D", "#N/B", "#VALEUR!", "#NOMBRE!", "#¡DIV/0!", "#¡VALOR!"),
    *("Err:502", "Err:503", "<NA>", "\\N"),
)
# These are missing among numbers, dates and TRUE or FALSE. Among other text, NA may be a region.
USUAL_MARKERS = (
    *ERROR_VALUES,
    *("NA", "N/A", "na", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "None", "NaT"),
    *(".", "..", "...", "…", ":", "-", "--", "---", "–", "—", "?", "*", "**", "***"),
    *("(NA)", "(X)", "(D)", "(S)", "(N)", "[x]", "[c]", "[z]"),
    *(f".{letter}" for letter in ascii_lowercase),  # Stata's
)
MEASURES = (
    r"[kcmµμun]?(?:m|g|l|L|s|V|A|W|J|N|Pa|Hz|M|mol)[²³23]?|dl|dL|hPa|kWh|kcal|cal|ha|t|K|h|hrs?|hours?|mins?"
    r"|minutes?|secs?|seconds?|d|days?|weeks?|months?|yrs?|years?|lbs?|oz|ft|in|mi|mph|rpm|psi|bar|mbar|ppm"
    r"|ppb|dB|mmHg|bpm|mpg|hp"
)
UNIT = re.compile(
    rf"(?:{MEASURES}|%|‰|°[CF]?|[dD]eg(?:rees?)? ?[CF]?|[CF]|US\$|[$€£¥₹]|USD|EUR|GBP|percent|count|points"
    r"|met(?:re|er)s|grams|dollars|thousands|millions|pH|PSU|NTU)(?:[/ *·].*)?"
)
