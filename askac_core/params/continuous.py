"""Parameters of agents in continuous worlds."""

from askac_core.params.setting import Group


class ContinuousParams(Group):
    pass
