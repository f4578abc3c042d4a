from .stages import NEMATODE as NEMATODE
from .stages import Stages as Stages
