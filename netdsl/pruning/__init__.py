"""The pruning methods, one to a file."""

from netdsl.learning.step import Step
from netdsl.pruning.centers import Centers
from netdsl.pruning.evolve import Evolve
from netdsl.pruning.magnitude import Magnitude
from netdsl.pruning.obd import Obd
from netdsl.pruning.obs import Obs

METHODS: dict[str, type[Step]] = {method.name: method for method in (Magnitude, Obd, Obs, Centers, Evolve)}
