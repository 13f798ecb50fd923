"""What a job of Snakemake needs around its work."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from affectprep.errors import UserError
from affectprep.extras import naming_extras


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Progress goes to the job's log. A user's mistake is also shown, as one message."""
    handler = logging.FileHandler(log, "w", "utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("affectprep")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logging.raiseExceptions = False  # on a full disk, the log's own failures would bury the message
    try:
        with naming_extras():
            yield
    except (UserError, OSError) as error:
        print(f"\naffectprep: {error}\n", file=sys.stderr)
        logger.error("%s", error)
        sys.exit(1)
    except Exception:
        logger.exception("The job failed.")
        raise
