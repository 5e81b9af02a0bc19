import pandas as pd

from core.models.dose import gain
from tests.helpers import DATA, real_data


@real_data
def test_the_typical_gain_in_strength_is_that_of_the_trials():
    rows = pd.read_csv(DATA / "exercise_trials/resistance_strength_size.csv.gz")
    rows = rows[(rows["outcome"] == "strength") & (rows["age_mean"] >= gain.STRENGTH_FROM_AGE)]
    arms = rows.dropna(subset="net_gain_pct").groupby(["study_id", "arm_id"])
    means = arms[["net_gain_pct", "weeks", "load_pct_1rm"]].mean()
    assert (
        tuple(means["net_gain_pct"].quantile([0.25, 0.5, 0.75]).round()) == gain.STRENGTH_QUARTILES
    )
    assert means["weeks"].median() == gain.STRENGTH_WEEKS
    assert round(means["load_pct_1rm"].median()) == gain.STRENGTH_LOAD
    assert means.index.get_level_values("study_id").nunique() == gain.STRENGTH_TRIALS
