"""Parameters of the baselines in discrete worlds."""

from askac_core.params.setting import Group


class BaselineParams(Group):
    pass
