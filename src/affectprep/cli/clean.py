import re
import sys
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from affectprep.cli.given import read_given
from affectprep.errors import UserError
from affectprep.files import decode
from affectprep.sources.lexicons import shared_lexicons
from affectprep.sources.own import texts_of
from affectprep.study.config import recipe_of
from affectprep.text import engine
from affectprep.text.blocks import in_blocks

STUDY_HERE = Path("config.yaml")


def clean(
    file: Path | None,
    name: str,
    factors: str,
    explain: bool,
    configfile: Path | None,
    text: str = "",
) -> None:
    if name and factors:
        raise UserError("give either --recipe or --factors.")
    listed = [factor.strip() for factor in factors.split(",") if factor.strip()]
    recipe = recipe_of(listed or name or "basic", configfile or _study_here())
    lexicons, documents = shared_lexicons(recipe.lists), texts_of(read_given(file, text))
    with tqdm(total=len(documents), unit=" texts", delay=3, disable=None) as progress:
        for block in in_blocks(documents):
            if explain:
                stages = {"text": block} | engine.explain(block, recipe, lexicons)
                width = max(map(len, stages))
                for number in range(len(block)):
                    print(
                        *(f"{stage:{width}}  {lines[number]}" for stage, lines in stages.items()),
                        "",
                        sep="\n",
                    )
            else:
                lines = engine.clean(block, recipe, lexicons)  # under `raw`, with any line ends
                sys.stdout.writelines(line.replace("\n", " ") + "\n" for line in lines)
            progress.update(len(block))


def _study_here() -> Path | None:
    """Many programs have a config.yaml, but every study has tables."""
    with suppress(UserError, OSError):
        if re.search(r"(?m)^tables\s*:", decode(STUDY_HERE, STUDY_HERE.read_bytes())):
            return STUDY_HERE
    return None
