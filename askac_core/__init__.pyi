from .agents.plugins import criterion as criterion
from .agents.plugins import detector as detector
from .agents.plugins import discovery as discovery
from .agents.plugins import subgoal_rule as subgoal_rule
from .agents.saved_skills import load_skills as load_skills
from .agents.skill_wrapper import with_skills as with_skills
from .errors import InputError as InputError
from .experiments.api import load as load
from .experiments.api import run as run
from .experiments.api import sweep as sweep
from .experiments.tuning import tune as tune
from .graphs.dynamo import DynaMo as DynaMo
from .record.reports import Verdict as Verdict
from .session.breakpoints import Breakpoint as Breakpoint
from .session.opening import open_session as open_session
from .session.session import Session as Session
from .skills.option import Option as Option
from .worlds.catalog import load_world as load_world
from .worlds.env import make_env as make_env
from .worlds.maps import read_map as read_map
from .worlds.plugged import describe_env as describe_env

__version__: str
