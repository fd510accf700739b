"""What each selector picks in one window. Each may pick nothing."""

from mifs.base.runtime import Runtime
from mifs.fitting.cross_section import within_dates
from mifs.models.classic import embedded, filter, wrapper
from mifs.models.classic.parameters import EmbeddedParameters, FilterParameters, WrapperParameters
from mifs.models.stepwise import run as stepwise
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.walk_forward.parameters import WalkForwardParameters
from mifs.table.prepare.samples import Samples


def select(samples: Samples, parameters: WalkForwardParameters, runtime: Runtime) -> list[str]:
    """A selector that only ranks has picked what passed its test, or beat the mean on its folds."""
    own = parameters.of_selector
    if isinstance(own, SelectionParameters):
        return [pick.feature for pick in stepwise.run(samples, own, runtime).picks]
    if isinstance(own, FilterParameters):
        ranked = filter.run(samples, own.model_copy(update={"max_features": None}), runtime)
        passing = [one.feature for one in ranked.features if (one.p_value or 1) <= parameters.alpha]
        return passing[: own.max_features]

    if parameters.cross_section:
        samples = within_dates(samples, runtime)
    if isinstance(own, WrapperParameters):
        subset = wrapper.run(samples, own, runtime).features
        return [one.feature for one in subset if subset[-1].score > 0]
    assert isinstance(own, EmbeddedParameters)
    fitted = embedded.run(samples, own, runtime)
    explains = fitted.validation_score is None or fitted.validation_score > 0
    return [one.feature for one in fitted.features if explains]
