"""Regenerate templates/fonts from the upstream files named in templates/fonts/README.md.

python tools/subset_fonts.py FOLDER_WITH_THE_TTF_FILES
"""

import sys
from importlib.resources import files
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

TARGET = Path(__file__).parents[1] / "templates" / "fonts"
FACES = {
    "Serif-Regular": "STIXTwoText_400Regular.ttf",
    "Serif-Italic": "STIXTwoText_400Regular_Italic.ttf",
    "Serif-Bold": "STIXTwoText_600SemiBold.ttf",
    "Serif-BoldItalic": "STIXTwoText_600SemiBold_Italic.ttf",
    "Sans-Regular": "SourceSans3_400Regular.ttf",
    "Sans-Bold": "SourceSans3_600SemiBold.ttf",
    "Mono-Regular": "SourceCodePro_400Regular.ttf",
}
WEB_TEXT = "20-17F,391-3C9,2010-2044,2070-209F,20AC,2190-2193,2212,2248,2260-2265"
WEB_MATHS = (
    "20-7E,A0-B7,D7,F7,2C6-2DC,300-30C,332,338,391-3F5,2010-2064,20AC,20D7,2102-2134,2190-21D4,2200-22A5,22C5,22EE-22F1,"
    "2308-230B,23DE-23DF,27C2,27E8-27E9,27F5-27FA,2AEB,FE00,1D400-1D4B5,1D538-1D550,1D5B3,1D6A8-1D755,1D7CE-1D7D9"
)


def save(source, face, suffix, unicodes):
    font = TTFont(source, recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=["kern", "ccmp", "mark", "ssty", "dtls", "flac"])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(unicodes))
    subsetter.subset(font)
    if "MATH" in font:
        # Browsers apply these to single letters too, which would set the 1 of β₁ lower than the i of xᵢ.
        constants = font["MATH"].table.MathConstants
        constants.SubscriptBaselineDropMin.Value = -40
        constants.SuperscriptBaselineDropMax.Value = 360
    # The licences reserve the original names for unmodified files.
    family = f"Fitsheet {face.split('-')[0]}"
    names = {1: family, 3: f"Fitsheet{face}", 4: f"Fitsheet {face}", 6: f"Fitsheet{face}"}
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.string)
    font.flavor = "woff2" if suffix == "woff2" else None
    font.save(TARGET / f"{face}.{suffix}")


if __name__ == "__main__":
    for face, name in FACES.items():
        source = next(Path(sys.argv[1]).rglob(name))
        save(source, face, "ttf", "20-2FFF")
        save(source, face, "woff2", WEB_TEXT)
    save(files("ziamath.fonts") / "STIXTwoMath-Regular.ttf", "Math-Regular", "woff2", WEB_MATHS)
