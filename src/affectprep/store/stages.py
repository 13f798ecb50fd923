"""Every stage, in the order of the flow."""

from affectprep.store.downloads import Converted, Download, WordLists
from affectprep.store.embeddings import Features, Prepared, Probe, Vectors
from affectprep.store.entry import Entry
from affectprep.store.runs import Run
from affectprep.store.texts import RawText, Split
from affectprep.store.tokens import Annotation, Cleaned, Description, Measure

_TEXTS = Download, WordLists, RawText, Split, Annotation, Cleaned, Measure, Description
_MODELS = Prepared, Vectors, Probe, Features, Converted, Run
STAGES: dict[str, type[Entry]] = {stage.rule: stage for stage in (*_TEXTS, *_MODELS)}
