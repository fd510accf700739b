"""One refit: cut the window, select, and forecast with the picks and with each baseline."""

import numpy as np

from mifs.base.errors import InputError, LimitError, RunError
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.models.parts import Piece
from mifs.models.walk_forward.forecast import Forecaster
from mifs.models.walk_forward.history import History
from mifs.models.walk_forward.parameters import USUAL_TOP, WalkForwardParameters
from mifs.models.walk_forward.picks import select

_SIGNALS = 3


@without_library_threads
def refit(
    history: History, dates: range, parameters: WalkForwardParameters, runtime: Runtime
) -> Piece:
    """The signals on these dates: that of the picks, of all features, and of the top ones.

    A window that cannot be used fails no job. At the time, one would have stayed out.
    """
    signals, columns = np.zeros((_SIGNALS, len(history.places(dates)))), np.zeros(_SIGNALS, int)
    picks, rows, obstacle = list[str](), 0, ""
    try:
        window = history.window(parameters.window_before(dates.start), parameters, runtime)
        compared = window.within_dates(runtime) if parameters.cross_section else window
        forecaster = Forecaster.of(compared, dates, parameters.reach)
        rows = len(compared.samples.target)

        def forecast(signal: int, features: list[str]) -> None:
            signals[signal] = forecaster.signal(features, runtime)
            columns[signal] = len(forecaster.columns_of(features))

        forecast(1, history.names)
        forecast(2, forecaster.most_correlated(parameters.max_features or USUAL_TOP))
        forecast(0, picks := select(window.samples, parameters, runtime))
    except (LimitError, RunError):
        raise
    except InputError as error:
        obstacle = error.message.partition(". ")[0].rstrip(".") + "."  # The cause, without a mend.
    return {
        "signals": signals,
        "columns": columns,
        "picks": np.array(list(map(history.names.index, picks)), np.int64),
        "rows": np.array(rows),
        "obstacle": np.array(obstacle),
    }
