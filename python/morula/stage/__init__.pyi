from .cropping import crop as crop
from .evaluation import evaluate as evaluate
from .importing import import_model as import_model
from .running import run as run
from .stages import NEMATODE as NEMATODE
from .stages import Stages as Stages
from .training.command import train as train
