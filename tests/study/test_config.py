from pathlib import Path

import pytest

from affectprep.errors import UserError
from affectprep.study.plan import Plan
from tests import tiny


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"replicate": 2}, "unknown key 'replicate'. Did you mean: replicates"),
        ({"models__cbow__dimension": 2}, "cbow: unknown key 'dimension'. Did you mean: dimensions"),
        ({"models__skip-gram": None}, "unknown model 'skip-gram'. Did you mean: skipgram"),
        ({"tables__main__models": ["glov"]}, "unknown model 'glov'. Did you mean: glove"),
        ({"datasets__airlines": None}, "unknown dataset 'airlines'. Did you mean: airline"),
        ({"tables__main__corpus": "new"}, "unknown corpus 'new'. Did you mean: news"),
        ({"tables__main__recipes": ["all-stp"]}, "unknown recipe 'all-stp'. Did you mean: all-st"),
        ({"tables__main__placements": ["before"]}, "'pre', 'post' or 'both'"),
        (
            {"recipes__mine": ["basic", "stems"]},
            "recipes.mine: unknown factor 'stems'. Did you mean: stem",
        ),
        ({"recipes__all": ["basic"]}, "'all' is built in"),
        (
            {"recipes__mine": {"factors": ["neg"], "options": {"neg": {"detector": "x"}}}},
            "'rules' or 'negex'",
        ),
        (
            {"recipes__mine": {"factors": ["neg"], "options": {"neg": {"detecter": "x"}}}},
            "Did you mean: detector",
        ),
        (
            {"recipes__mine": {"factors": ["stop"], "lists": {"slang": "a"}}},
            "unknown word list 'slang'",
        ),
        ({"lists__stopwords": "absent.txt"}, "absent.txt does not exist"),
        ({"lists__stopwords": "reviews.csv"}, "line 1: expected one word a line"),
        ({"datasets__reviews__path": "absent.csv"}, "absent.csv does not exist"),
        ({"datasets__reviews__validation": 0}, "reviews has none"),
        ({"name": "../up"}, "part of file names"),
        ({"tables__all": {}}, "name of a rule"),
        ({"classifiers__lstm__device": "gpu"}, "needs `trainer: keras`"),
        ({"claims__post-helps__better": "main/pots"}, "unknown row 'pots'. Did you mean: post"),
        (
            {
                "claims__post-helps__better": {
                    "table": "main",
                    "rows": ["post"],
                    "tasks": ["sentiment"],
                }
            },
            "only one side has `tasks`",
        ),
        (
            {"claims__post-helps__worse": {"table": "main", "rows": ["basic"], "models": ["cbow"]}},
            "only one side has `models`",
        ),
        ({"corpora__mix": {"sources": ["news", "wiki"], "words": 9}}, "unknown corpus 'wiki'"),
        ({"corpora__mix": {"sources": ["news", "wikipedia"]}}, "`sources` needs `words`"),
        ({"second_tables": ["main"]}, "need a `second_classifier`"),
        ({"tables__b": {"kind": "tasks", "groups": {"a": "main:glove"}}}, "unknown model 'glove'"),
        ({"tables__b": {"kind": "tasks", "groups": {"a": "main"}, "trend": True}}, "two groups"),
        (
            {
                "tables__b": {"metric": "accuracy"},
                "tables__c": {"kind": "tasks", "groups": {"a": "main", "b": "b"}},
            },
            "the same datasets and metric",
        ),
        ({"tables__main__optional": True}, "main is optional"),
        (
            {"tables__b": {"metric": "accuracy"}, "claims__post-helps__worse": "b/basic"},
            "different metrics",
        ),
        (
            {"tables__b": {"models": ["linear-svc"], "recipes": ["neg"], "placements": ["both"]}},
            "needs the placement `post`",
        ),
        (
            {"tables__b": {"recipes": ["all-stem"], "rows": {"set-a": {"dataset": "neg"}}}},
            "two different rows",
        ),
        ({"tables__b": {"rows": {"a/../b": {}}}}, "part of file names"),
        ({"tables__b": {"models": ["sswe"], "baseline": "stem"}}, "not trained on stems"),
        (
            {"tables__b": {"kind": "factorial", "baseline": "all", "factors": ["stem", "lemma"]}},
            "has stem already",
        ),
        ({"replicates": 0}, "replicates: Input should be greater than 0"),
    ],
)
def test_a_mistake_stops_the_run_and_names_the_cure(project, changes, message):
    with pytest.raises(UserError, match=message):
        Plan.of(tiny.config(**changes))


def test_a_key_given_twice_is_refused(project):
    Path("config.yaml").write_text(Path("config.yaml").read_text() + "replicates: 5\n")
    with pytest.raises(UserError, match="'replicates' is given twice"):
        Plan.of(Path("config.yaml"))
