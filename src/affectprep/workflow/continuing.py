"""Let a training that is longer than a cluster allows go on in further jobs."""

import shutil
from pathlib import Path
from typing import Any

from affectprep.embeddings.checkpoints import FILE
from affectprep.files import state


def go_on_from_checkpoints(executor: Any, store: Path) -> None:
    """A job that ends with a newer checkpoint than it began with has not failed.

    So it uses up no retry, and asks for no more memory. One that makes no headway fails as usual.
    """
    from snakemake.logging import logger

    def checkpoints(key: str) -> list[object]:
        """A training in stages has one for each."""
        return [state(file) for file in sorted((store / "checkpoints" / key).rglob(FILE))]

    before = {folder.name: checkpoints(folder.name) for folder in store.glob("checkpoints/*")}
    report_error = executor.report_job_error

    def report_or_go_on(self: Any, submitted: Any, *arguments: Any, **options: Any) -> None:
        job = submitted.job
        key = "" if job.is_group() else job.wildcards_dict.get("entry", "")
        if not key or checkpoints(key) in ([], before.get(key)):
            report_error(self, submitted, *arguments, **options)
            return
        before[key] = checkpoints(key)
        for scratch in (store / "embeddings").glob(f".{key}.*.partial"):  # GloVe's is large
            shutil.rmtree(scratch, ignore_errors=True)
        logger.info(f"{key} has reached a new checkpoint, and goes on in a further job.")
        job.attempt -= 1  # the scheduler adds one as it submits the job again
        self.workflow.scheduler.error_callback(job)

    executor.report_job_error = report_or_go_on
